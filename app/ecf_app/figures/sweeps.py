"""A metric over a grid of settings. `axes` maps each varied setting to its title."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ecf_app import escape
from ecf_core.experiments import setting_texts
from ecf_core.figures import ACCENT, SERIES, framed

HEIGHT = 320


def setting_lines(table: pd.DataFrame, axes: dict[str, str], metric: str, title: str) -> go.Figure:
    """Along the first setting, with a line for each combination of the others."""
    along, *others = axes
    table = table.sort_values([*others, along])
    lines = table.groupby(others) if others else [((), table)]
    traces = [
        go.Scatter(
            x=rows[along].tolist(),
            y=rows[metric].tolist(),
            mode="lines+markers",
            name=", ".join(_ticks(table, name)[value] for name, value in zip(others, values, strict=True)),
            line_color=SERIES[place % len(SERIES)],
            hovertemplate="%{x}: %{y:.4f}<extra></extra>",
        )
        for place, (values, rows) in enumerate(lines)
    ]
    kind = "linear" if pd.api.types.is_numeric_dtype(table[along]) else "category"
    ticks = _ticks(table, along)
    figure = framed(
        traces,
        HEIGHT,
        xaxis={"title": axes[along], "tickvals": list(ticks), "ticktext": list(ticks.values()), "type": kind},
        yaxis={"title": title},
        showlegend=bool(others),
    )
    return figure.update_layout(legend_title=", ".join(axes[name] for name in others))


def heat_map(table: pd.DataFrame, axes: dict[str, str], metric: str) -> go.Figure:
    """A combination that was not run stays blank."""
    across, up = axes
    grid = table.drop_duplicates(list(axes)).pivot(index=up, columns=across, values=metric)
    cells = go.Heatmap(
        x=grid.columns.map(_ticks(table, across)).tolist(),
        y=grid.index.map(_ticks(table, up)).tolist(),
        z=grid.to_numpy().tolist(),
        text=grid.map(lambda value: f"{value:.{3 if value < 10 else 0}f}" if pd.notna(value) else "")
        .to_numpy()
        .tolist(),
        texttemplate="%{text}",
        colorscale=["#eceafd", ACCENT, "#312a9e"],
        showscale=False,
        xgap=2,
        ygap=2,
        hoverinfo="skip",
    )
    plain = {"type": "category", "showgrid": False}
    return framed([cells], HEIGHT, xaxis={"title": axes[across], **plain}, yaxis={"title": axes[up], **plain})


def _ticks(table: pd.DataFrame, setting: str) -> dict[Any, str]:
    """The text for each of a setting's values. Where "auto" came to one that was also asked for, it wins."""
    texts = sorted(zip(setting_texts(table, setting), table[setting].tolist(), strict=True))
    return dict(sorted({value: escape.plotly(text) for text, value in texts}.items()))
