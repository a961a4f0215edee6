"""Horizontal bars of shares."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ecf_core.figures import escape
from ecf_core.figures.style import ACCENT, COOL, GREY, framed


def weight_bars(labels: pd.Series, shares: pd.Series) -> go.Figure:
    return framed([_bars(shares, ACCENT)], 20 + 34 * len(labels), **_axes(labels, shares.max()))


def tag_share_bars(shares: pd.DataFrame) -> go.Figure:
    """Each tag in the cluster over the same tag in the catalogue, so that a weak tag looks weak."""
    traces = [
        _bars(shares["weight"], ACCENT, "Members, by weight"),
        _bars(shares["members"], COOL, "Members, by count"),
        _bars(shares["catalogue"], GREY, "Whole catalogue"),
    ]
    return framed(traces, 60 + 60 * len(shares), **_axes(shares["tag"], 1))


def _bars(shares: pd.Series, colour: str, name: str = "") -> go.Bar:
    return go.Bar(
        x=shares.tolist(),
        name=name,
        orientation="h",
        marker_color=colour,
        texttemplate="%{x:.0%}",
        textposition="outside",
        cliponaxis=False,
        hoverinfo="skip",
    )


def _axes(labels: pd.Series, longest: float) -> dict[str, Any]:
    # Numbered rows with text for ticks, because Plotly would read a tag such as 1999 as a position.
    ticks = {
        "tickvals": list(range(len(labels))),
        "ticktext": [escape.plotly(label, 18, 2) for label in labels],
    }
    return {
        "xaxis": {"visible": False, "range": [0, longest * 1.15]},
        "yaxis": {"autorange": "reversed", "showgrid": False, "zeroline": False, **ticks},
    }
