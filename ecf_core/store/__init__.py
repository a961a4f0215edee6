"""The run folder: its manifest, its files, and atomic writes."""
