"""Plotly figures, free of Streamlit, so that the app, the report and notebooks show the same ones."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
