"""Widgets of our own: a script beside this file."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import streamlit as st


def component(name: str, *reports: str) -> Callable[..., Any]:
    """Draws `name`.js when called with a key and its data, and returns the values that it `reports`."""
    script = Path(__file__).with_name(f"{name}.js").read_text("utf-8")
    mount = st.components.v2.component(f"ecf_{name}", js=script, isolate_styles=False)
    callbacks: dict[str, Any] = {f"on_{value}_change": lambda: None for value in reports}  # or it is not sent
    return lambda key, data=None: mount(key=key, data=data, **callbacks)
