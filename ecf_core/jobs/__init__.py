"""Background work for the app: one task at a time, in a child process."""
