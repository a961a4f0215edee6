"""Training in torch: the shared parts, and one file for each recipe."""
