"""Small line charts."""

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from ecf_core.figures import ACCENT, framed

MOST_POINTS = 300


def loss_curve(losses: list[float]) -> go.Figure:
    line = go.Scatter(
        x=list(range(1, len(losses) + 1)), y=losses, mode="lines", line_color=ACCENT, name="Loss"
    )
    return framed(
        [line],
        120,
        xaxis={"title": "Epoch", "dtick": len(losses) // 5 + 1},
        yaxis={"title": "Loss", "showticklabels": False},
    )


def long_tail(counts: NDArray[np.integer], who: str) -> go.Figure:
    """Likes for each user or item, from the most to the fewest."""
    ordered = np.sort(counts[counts > 0])[::-1]
    places = np.unique(np.linspace(0, len(ordered) - 1, MOST_POINTS).astype(int))
    line = go.Scatter(
        x=places + 1,
        y=ordered[places],
        mode="lines",
        line_color=ACCENT,
        hovertemplate="%{y:,} likes<extra></extra>",
    )
    return framed(
        [line],
        220,
        xaxis={"title": f"{who}, most likes first"},
        yaxis={"title": "Likes", "type": "log", "dtick": 1},
    )
