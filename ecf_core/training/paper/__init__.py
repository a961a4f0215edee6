"""The recipe as published."""
