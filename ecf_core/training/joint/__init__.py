"""The default recipe, which trains all trees together."""
