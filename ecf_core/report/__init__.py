"""One HTML file that shows a run offline, and holds no user's id or history."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
