"""All clusters on a plane: near means similar, and size means audience."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ecf_core.figures import escape
from ecf_core.figures.style import GREY, SERIES, framed

OTHER = ""


def cluster_map(clusters: pd.DataFrame, lit: pd.Series) -> go.Figure:
    """Coloured by theme. Clusters whose numbers are not in `lit` are faded."""
    by_audience = clusters.groupby("theme")["audience"].sum().drop(OTHER, errors="ignore")
    colours = dict(zip(by_audience.nlargest(len(SERIES)).index, SERIES, strict=False))
    points = clusters.assign(
        size=5 + 21 * np.sqrt(clusters["audience"] / max(clusters["audience"].max(), 1)),
        opacity=np.where(clusters["cluster"].isin(lit), 0.8, 0.1),
        hover=[
            f"<b>{escape.plotly(name)}</b><br>{escape.plotly(', '.join(tags))}<br>Audience: {audience:,}"
            for name, tags, audience in zip(
                clusters["name"], clusters["tags"], clusters["audience"], strict=True
            )
        ],
    )
    traces = [
        go.Scatter(
            x=rows["x"],
            y=rows["y"],
            mode="markers",
            name=escape.plotly(tag, 24, 1) or "Other tags",
            marker={"color": colour, "size": rows["size"], "opacity": rows["opacity"], "line": {"width": 0}},
            customdata=[["cluster", number] for number in rows["cluster"].tolist()],
            hovertext=rows["hover"],
            hoverinfo="text",
        )
        for tag, colour in (colours | {OTHER: GREY}).items()
        if len(rows := points[points["theme"] == tag])
    ]
    legend = {"orientation": "h", "yanchor": "top", "y": 0, "itemsizing": "constant"}
    return framed(traces, 390, xaxis={"visible": False}, yaxis={"visible": False}, legend=legend)
