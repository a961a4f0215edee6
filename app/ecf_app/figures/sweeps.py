"""A metric over a grid of settings. `axes` maps each varied setting to its title."""

import pandas as pd
import plotly.graph_objects as go

from ecf_app import escape
from ecf_app.figures.style import ACCENT, SERIES, framed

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
            name=escape.plotly(", ".join(map(str, values))),
            line_color=SERIES[place % len(SERIES)],
            hovertemplate="%{x}: %{y:.4f}<extra></extra>",
        )
        for place, (values, rows) in enumerate(lines)
    ]
    kind = "linear" if pd.api.types.is_numeric_dtype(table[along]) else "category"
    figure = framed(
        traces,
        HEIGHT,
        xaxis={"title": axes[along], "tickvals": table[along].unique().tolist(), "type": kind},
        yaxis={"title": title},
        showlegend=bool(others),
    )
    return figure.update_layout(legend_title=", ".join(axes[name] for name in others))


def heat_map(table: pd.DataFrame, axes: dict[str, str], metric: str) -> go.Figure:
    """A combination that was not run stays blank."""
    across, up = axes
    grid = table.pivot(index=up, columns=across, values=metric)
    cells = go.Heatmap(
        x=[escape.plotly(value) for value in grid.columns],
        y=[escape.plotly(value) for value in grid.index],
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
