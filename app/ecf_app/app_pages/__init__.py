"""One script for each page: layout only."""
