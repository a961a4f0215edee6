"""Models side by side. ECF stands out in colour or in weight."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ecf_app import escape
from ecf_core.figures import ACCENT, GREY, SERIES, WARM, framed

ROW_HEIGHT = 28
FIGURE_WIDTH = 0.2  # the room for a bar's figure, as a share of the longest bar
SIDE_LEGEND = {"orientation": "v", "yanchor": "top", "y": 1, "x": 1.02}


def interval_dots(intervals: pd.DataFrame, metric: str, reference: str) -> go.Figure:
    """Each model's mean on the left, and its paired difference from `reference` on the right."""
    traces = [
        go.Scatter(
            x=intervals[value].tolist(),
            y=list(range(len(intervals))),
            xaxis=axis,
            mode="markers",
            marker={"color": _colours(intervals["model"]), "size": 7},
            error_x={"array": intervals[margin].tolist(), "color": GREY, "thickness": 1, "width": 6},
            customdata=intervals[margin].tolist(),
            hovertemplate="%{x:.4f} ± %{customdata:.4f}<extra></extra>",
        )
        for value, margin, axis in (("value", "margin", "x"), ("difference", "difference_margin", "x2"))
    ]
    zero = {"zeroline": True, "zerolinecolor": GREY, "zerolinewidth": 1}
    return framed(
        traces,
        70 + ROW_HEIGHT * len(intervals),
        showlegend=False,
        xaxis={"title": metric, "domain": [0, 0.46]},
        xaxis2={"title": f"Minus {escape.plotly(reference, 24, 1)}", "domain": [0.54, 1], **zero},
        yaxis=_rows(intervals["model"]) | {"showgrid": True},
    )


def bars_beside_chance(table: pd.DataFrame, label: str, metric: str, format: str = ".3f") -> go.Figure:
    """A bar for each row, and a tick at its chance level if the metric has one."""
    values, rows = table[metric].to_numpy(), list(range(len(table)))
    chance = np.asarray(table.get(f"{metric}_chance", np.full(len(table), np.nan)))
    ends = values.clip(0)
    span = max(np.fmax(ends, chance).max(), 1e-3)
    in_the_way = (ends < chance) & (chance < ends + FIGURE_WIDTH * span)
    traces = [
        go.Bar(
            x=values.tolist(), y=rows, orientation="h", marker_color=_colours(table[label]), hoverinfo="skip"
        ),
        go.Scatter(
            x=np.where(in_the_way, chance, ends).tolist(),
            y=rows,
            mode="text",
            text=[f"  {value:{format}}" for value in values],
            textposition="middle right",
            cliponaxis=False,
            hoverinfo="skip",
        ),
        go.Scatter(
            x=chance.tolist(),
            y=rows,
            mode="markers",
            marker={"symbol": "line-ns-open", "color": WARM, "size": 17, "line_width": 3},
            hovertemplate="By chance: %{x:.3f}<extra></extra>",
        ),
    ]
    return framed(
        traces,
        10 + ROW_HEIGHT * len(table),
        showlegend=False,
        xaxis={"visible": False, "range": [min(values.min(), 0) - 0.01 * span, (1 + FIGURE_WIDTH) * span]},
        yaxis=_rows(table[label]),
    )


def trade_off(table: pd.DataFrame, metric: str, title: str) -> go.Figure:
    traces = [
        go.Scatter(
            x=[row[metric]], y=[row["ndcg@20"]], mode="markers", **_series(place, row["model"], size=11)
        )
        for place, row in enumerate(table.to_dict("records"))
        if pd.notna(row[metric])
    ]
    return framed(
        traces, 400, xaxis={"title": title}, yaxis={"title": "NDCG@20"}, legend=SIDE_LEGEND, showlegend=True
    )


def fidelity_curves(table: pd.DataFrame, proxy: str) -> go.Figure:
    curves = table.filter(like=f"fidelity_{proxy}@")
    depths = [int(column.partition("@")[2]) for column in curves]
    traces = [
        go.Scatter(x=depths, y=curve.tolist(), mode="lines+markers", **_series(place, model, size=7))
        for place, (model, curve) in enumerate(zip(table["model"], curves.to_numpy(), strict=True))
        if not np.isnan(curve).any()
    ]
    return framed(
        traces,
        400,
        xaxis={"title": "D, the length of the proxy's list", "tickvals": depths},
        yaxis={"title": "Fidelity", "rangemode": "tozero"},
        legend=SIDE_LEGEND,
        showlegend=True,
    )


def similarity_histogram(similarity: pd.Series, threshold: float) -> go.Figure:
    counts, edges = np.histogram(similarity.clip(0, 1), np.linspace(0, 1, 21).round(2))
    bars = go.Bar(
        x=(edges[1:] + edges[:-1]) / 2,
        y=counts.tolist(),
        marker_color=[ACCENT if edge >= threshold else GREY for edge in edges[:-1]],
        hovertemplate="%{y} clusters<extra></extra>",
    )
    return framed([bars], 190, xaxis={"title": "Cosine with the closest match"}, yaxis={"title": "Clusters"})


def _colours(models: pd.Series) -> list[str]:
    return [ACCENT if model.startswith("ECF") else GREY for model in models]


def _rows(labels: pd.Series) -> dict[str, Any]:
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": [escape.plotly(label, 30, 2) for label in labels],
        "range": [len(labels) - 0.5, -0.5],
        "showgrid": False,
        "zeroline": False,
    }


def _series(place: int, model: str, size: int) -> dict[str, Any]:
    """There are more models than colours, so the shape changes when the colours start again."""
    lap, colour = divmod(place, len(SERIES))
    is_ecf = model.startswith("ECF")
    symbol = "diamond" if is_ecf else ("circle", "x", "square")[lap % 3]
    return {
        "name": escape.plotly(model, 22, 2),
        "marker": {"color": SERIES[colour], "symbol": symbol, "size": size + 2 * is_ecf},
        "line": {"color": SERIES[colour], "width": 3 if is_ecf else 1},
        "hovertemplate": "%{fullData.name}: %{x:.3~g}, %{y:.3f}<extra></extra>",
    }
