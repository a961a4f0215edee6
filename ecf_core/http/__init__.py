"""The read-only HTTP API that `ecf serve` runs."""
