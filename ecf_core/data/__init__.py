"""From files and named data sets to a `Dataset`, and its splits."""
