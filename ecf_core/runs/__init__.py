"""A Run, its folder, and the work that makes one."""
