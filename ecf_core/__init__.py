"""A recommender whose reasons are its real arithmetic."""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that `ecf --help` does not wait for pandas.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
