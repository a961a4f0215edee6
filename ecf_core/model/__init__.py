"""A trained forest as plain arrays, and the questions it answers. Nothing here imports torch."""
