"""Measurements. Models and vectors come in as arguments."""
