"""Colours that read on both themes, and the frame that every figure shares."""

from typing import Any

import plotly.graph_objects as go

ACCENT = "#6d66f0"
WARM = "#e8833a"
COOL = "#2aa198"
AGAINST = "#d6546a"
GREY = "#9599ab"
SERIES = [ACCENT, WARM, COOL, AGAINST, "#3d9be9", "#c9a227", "#b765d6", "#69ad45", "#a9765a", "#ee8fc4"]


def framed(traces: list[Any], height: int, **layout: Any) -> go.Figure:
    defaults = {
        "height": height,
        "margin": {"l": 4, "r": 4, "t": 4, "b": 4},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1, "x": 0},
        "dragmode": False,
        "hoverlabel": {"align": "left"},
    }
    return go.Figure(traces, defaults | layout)
