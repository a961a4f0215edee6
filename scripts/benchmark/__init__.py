"""Every figure in the docs. `python -m scripts.benchmark --help` lists the parts."""
