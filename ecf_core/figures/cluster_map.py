"""The map: a dot for each cluster, coloured by its broad taste, with names written on it.

A point's customdata is ("broad", number) or ("cluster", number): what a click on it should open.
"""

import colorsys
from collections.abc import Sequence

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from ecf_core.figures import escape
from ecf_core.figures.style import GREY, framed
from ecf_core.model.browse import broad_tastes, overview
from ecf_core.model.model import Model

# Names are laid out for each of these widths in pixels, and browse.css shows those that suit the page.
WIDTHS = (300, 460, 680, 900)
HEIGHT, NICHE_HEIGHT, SEARCH_HEIGHT = 540, 400, 300
MOST_DOTS, NICHES_NAMED, FOUND_TASTES_NAMED = 2000, 30, 6
Range = tuple[float, float]


def taste_colour(taste: int) -> str:
    """Hues a golden angle apart, so that any number of them differ, at a lightness that suits both themes."""
    parts = colorsys.hls_to_rgb(
        (0.67 + 0.382 * taste) % 1, (0.62, 0.5, 0.56)[taste % 3], (0.7, 0.52)[taste % 2]
    )
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def whole_map(model: Model, widths: Sequence[int] = WIDTHS) -> go.Figure:
    """Every broad taste by name. Any dot leads to its broad taste."""
    clusters = overview(model)
    tastes, dots = _taste_places(model, clusters), _thinned(clusters)
    hover = [
        f"<b>{escape.plotly(broad)}</b><br>{escape.plotly(name)}"
        for broad, name in zip(dots["broad_name"], dots["name"], strict=True)
    ]
    under_names = go.Scatter(
        x=tastes["x"],
        y=tastes["y"],
        mode="markers",
        marker={"size": 44, "opacity": 0},
        customdata=_targets("broad", tastes["broad_taste"]),
        hovertext=[f"<b>{escape.plotly(name)}</b>" for name in tastes["name"]],
        hoverinfo="text",
    )
    marks = _dots(dots, hover, _targets("broad", dots["broad_taste"]), _sizes(dots["audience"], len(dots)))
    return _with_names([under_names, marks], clusters, tastes, HEIGHT, widths)


def search_map(model: Model, found: pd.DataFrame, widths: Sequence[int] = WIDTHS) -> go.Figure:
    """The whole map, on which only the clusters in `found` are lit, and only they respond."""
    clusters, lit = overview(model), found.head(MOST_DOTS)
    tastes, others = _taste_places(model, clusters), _thinned(clusters)
    others = others[~others["cluster"].isin(lit["cluster"])]
    faded = go.Scatter(
        x=others["x"],
        y=others["y"],
        mode="markers",
        marker={"color": GREY, "size": 4, "opacity": 0.25},
        hoverinfo="skip",
    )
    strongest = lit["match"].pow(2).groupby(lit["broad_taste"]).sum().nlargest(FOUND_TASTES_NAMED).index
    named = tastes.set_index("broad_taste").loc[strongest].assign(y=lambda table: table["top"])
    marks = _cluster_dots(lit, 0.8 * _sizes(lit["match"] ** 2, len(lit)))
    return _with_names([faded, marks], clusters, named, SEARCH_HEIGHT, widths)


def niche_map(niches: pd.DataFrame, widths: Sequence[int] = WIDTHS) -> go.Figure:
    """The niches of one broad taste, with the names of the largest."""
    niches = niches.nlargest(MOST_DOTS, "audience")
    named = niches.drop_duplicates("group").head(NICHES_NAMED)
    # The tags are much the same throughout a broad taste, so it is the example that tells niches apart.
    named = named.assign(name=named["name"].str.replace(r"^.+?, like |^Like ", "", regex=True))
    dots = _cluster_dots(niches, 1.5 * _sizes(niches["audience"], 3 * len(niches)))
    return _with_names([dots], niches, named.drop_duplicates("name"), NICHE_HEIGHT, widths)


def _taste_places(model: Model, clusters: pd.DataFrame) -> pd.DataFrame:
    places = clusters.groupby("broad_taste").agg(x=("x", "median"), y=("y", "median"), top=("y", "max"))
    return broad_tastes(model).join(places, "broad_taste")


def _thinned(clusters: pd.DataFrame) -> pd.DataFrame:
    """The same part of each broad taste's niches, those with the largest audiences."""
    part = clusters.groupby("broad_taste")["audience"].rank(method="first", ascending=False, pct=True)
    return clusters[part <= MOST_DOTS / max(len(clusters), 1)]


def _targets(kind: str, numbers: pd.Series) -> list[list[str | int]]:
    return [[kind, number] for number in numbers.tolist()]


def _sizes(amounts: pd.Series, crowd: int) -> NDArray[np.float64]:
    """In pixels. The more dots share the map, the smaller they are."""
    parts = np.sqrt(amounts.to_numpy(float) / (amounts.max() or 1))
    return np.clip(700 / np.sqrt(crowd + 1), 14, 26) * (0.3 + 0.7 * parts)


def _cluster_dots(clusters: pd.DataFrame, sizes: NDArray[np.float64]) -> go.Scatter:
    notes = clusters["why"] if "why" in clusters else clusters["tags"].map(", ".join)
    hover = [
        f"<b>{escape.plotly(name)}</b><br>{escape.plotly(note)}<br>Audience: {audience:,}"
        for name, note, audience in zip(clusters["name"], notes, clusters["audience"], strict=True)
    ]
    return _dots(clusters, hover, _targets("cluster", clusters["cluster"]), sizes)


def _dots(
    clusters: pd.DataFrame, hover: list[str], targets: list[list[str | int]], sizes: NDArray[np.float64]
) -> go.Scatter:
    tastes = clusters["broad_taste"].to_numpy()
    last = int(tastes.max(initial=1))
    return go.Scatter(
        x=clusters["x"],
        y=clusters["y"],
        mode="markers",
        marker={
            "size": sizes,
            "color": tastes,
            "colorscale": [taste_colour(taste) for taste in range(last + 1)],
            "cmin": 0,
            "cmax": last,
            "opacity": 0.65,
            "line": {"width": 0},
        },
        customdata=targets,
        hovertext=hover,
        hoverinfo="text",
        name="dots",
    )


def _with_names(
    traces: list[go.Scatter], shown: pd.DataFrame, named: pd.DataFrame, height: int, widths: Sequence[int]
) -> go.Figure:
    across, up = _padded(shown["x"].to_numpy()), _padded(shown["y"].to_numpy())
    names = [_names(named, across, up, width, height) for width in widths]
    axes = {f"{axis}axis": {"visible": False, "range": ends} for axis, ends in (("x", across), ("y", up))}
    return framed([*traces, *names], height, showlegend=False, hovermode="closest", **axes)


def _padded(values: NDArray[np.floating]) -> Range:
    low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
    margin = 0.04 * (high - low) or 1
    return low - margin, high + margin


def _names(named: pd.DataFrame, across: Range, up: Range, width: int, height: int) -> go.Scatter:
    """In order, each name goes as near to its place as those before it allow, or else is left out."""
    font, letters = (10, 12) if width < 600 else (12, 15) if width < 800 else (13, 17)
    scale = np.array([width, height]) / [across[1] - across[0], up[1] - up[0]]
    corner, frame = np.array([across[0], up[0]]), np.array([width, height])
    steps = font * np.array([[0, 0], [0, 1], [0, -1], [1, 0], [-1, 0], [1, 1], [-1, -1], [0, 2], [0, -2]])
    texts, centres, halves = [], np.empty((0, 2)), np.empty((0, 2))
    for name, place in zip(named["name"], named[["x", "y"]].to_numpy(), strict=True):
        text = escape.plotly(name, letters, 3)
        lines = text.replace("&amp;", "&").split("<br>")
        half = np.array([0.29 * font * max(map(len, lines)) + 2, 0.65 * font * len(lines) + 1])
        options = ((place - corner) * scale + steps).clip(half, frame - half)
        free = (abs(options[:, None] - centres) >= half + halves).any(2).all(1)
        if free.any():
            texts.append(text)
            centres, halves = np.vstack([centres, options[free.argmax()]]), np.vstack([halves, half])
    x, y = (centres / scale + corner).T
    return go.Scatter(
        x=x,
        y=y,
        text=texts,
        mode="text",
        # The first family is no font: it is what the style sheet tells the layouts apart by.
        textfont={"family": f"names{width}, sans-serif", "size": font, "weight": 600, "shadow": "auto"},
        hoverinfo="skip",
        cliponaxis=False,
    )
