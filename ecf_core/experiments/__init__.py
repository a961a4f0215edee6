"""Comparisons and sweeps: many models measured on one split, and the stored results."""
