"""Missing tags: suggesting them, editors' decisions on them, and the corrected items file."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
