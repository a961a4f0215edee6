"""Shares of likes over time."""

import pandas as pd
import plotly.graph_objects as go

from ecf_core.figures import escape
from ecf_core.figures.style import GREY, SERIES, framed
from ecf_core.model.timeline import Timeline


def share_lines(shares: pd.DataFrame, time: Timeline, legend: bool = True) -> go.Figure:
    """A line for each subject of `shares_over_time`, with the recent periods shaded."""
    subjects = [rows for _, rows in shares.groupby(shares.columns[0], sort=False)]
    lines = [
        go.Scatter(
            x=rows["period"].tolist(),
            y=rows["share"].tolist(),
            mode="lines" if len(rows) > 12 else "lines+markers",
            name=escape.plotly(rows["name"].iloc[0], 40, 1),
            line_color=SERIES[place % len(SERIES)],
            hovertemplate=f"%{{y:.2~%}} of likes in the {time.unit} from %{{x|%-d %b %Y}}",
        )
        for place, rows in enumerate(subjects)
    ]
    # A point stands at the start of its period, so the shade begins halfway to the point before.
    turn = time.edges[time.first_recent]
    shade = {
        "type": "rect",
        "x0": (turn - (turn - time.edges[time.first_recent - 1]) / 2).isoformat(),
        "x1": time.edges[-2].isoformat(),
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": GREY,
        "opacity": 0.15,
        "line": {"width": 0},
        "layer": "below",
    }
    return framed(
        lines,
        320 if legend else 220,
        showlegend=legend,
        shapes=[shade],
        xaxis={"type": "date", "automargin": True},
        yaxis={"tickformat": ".2~%", "rangemode": "tozero", "automargin": True},
    )
