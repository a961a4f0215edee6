"""Liked items → user → clusters → item, with numbers that add up to the score as shown."""

import math
from typing import Any

import networkx as nx
import pandas as pd
import plotly.graph_objects as go

from ecf_core.figures import escape
from ecf_core.figures.style import ACCENT, AGAINST, COOL, GREY, WARM, framed
from ecf_core.model.explain import Explanation

SHOWN_PATHS = 3
SHOWN_LIKES = 3
LAYER_X = {"like": 0.12, "user": 0.32, "cluster": 0.58, "item": 0.83}
LABEL_WIDTH = {"like": 21, "cluster": 30, "item": 13}


def explanation_network(explanation: Explanation) -> nx.DiGraph:
    """The edges into the user add up to the score, and so do the edges into the item."""
    digits = max(2 - math.floor(math.log10(explanation.score)), 0)
    score = round(explanation.score, digits)
    graph = nx.DiGraph(score=score)
    user = "The titles you picked" if explanation.user is None else f"User {explanation.user}"
    graph.add_node("user", layer="user", label=user, colour=COOL)
    graph.add_node(
        "item",
        layer="item",
        label=explanation.title,
        note=f"score {score:.{digits}f}",
        colour=WARM,
        opens=["item", explanation.item],
    )

    likes = explanation.score_by_history_item()
    for place, part in enumerate(_shown_parts(likes["part"], SHOWN_LIKES, score, digits)):
        if place < SHOWN_LIKES:
            look = {"label": likes["title"][place], "colour": WARM, "opens": ["item", likes["item"][place]]}
        else:
            look = {"label": _others(len(likes) - place, "like"), "colour": GREY}
        graph.add_node(("like", place), layer="like", **look)
        graph.add_edge(("like", place), "user", weight=part, label=f"{part:+.{digits}f}")

    paths = explanation.paths
    for place, part in enumerate(_shown_parts(paths["contribution"], SHOWN_PATHS, score, digits)):
        node, path, adds = ("cluster", place), paths.iloc[place], f"{part:.{digits}f}"
        if place < SHOWN_PATHS:
            opens = ["cluster", int(path["cluster"])]
            graph.add_node(
                node, layer="cluster", label=path["name"], tags=path["tags"], colour=ACCENT, opens=opens
            )
            labels = f"{path['user_weight']:.3f}", f"× {path['item_weight']:.2f} = <b>{adds}</b>"
        else:
            graph.add_node(node, layer="cluster", label=_others(len(paths) - place, "cluster"), colour=GREY)
            labels = "", f"<b>{adds}</b>"
        graph.add_edge("user", node, weight=part, label=labels[0])
        graph.add_edge(node, "item", weight=part, label=labels[1])
    return graph


def why_graph(explanation: Explanation) -> go.Figure:
    graph = explanation_network(explanation)
    places = _positions(graph)
    heaviest = max(abs(weight) for _, _, weight in graph.edges(data="weight"))
    traces, labels = [], []
    for start, end, edge in graph.edges(data=True):
        outer, hub = (end, start) if start == "user" else (start, end)
        (x0, y0), (x1, y1) = places[outer], places[hub]
        # Level beside the outer node, so that the number sits on a flat stretch and no line crosses a name.
        bend = x0 + 0.78 * (x1 - x0)
        colour = AGAINST if edge["weight"] < 0 else graph.nodes[outer]["colour"]
        line = {"width": 1 + 8 * abs(edge["weight"]) / heaviest, "color": colour}
        traces.append(
            go.Scatter(
                x=[x0, bend, x1], y=[y0, y0, y1], mode="lines", line=line, opacity=0.4, hoverinfo="skip"
            )
        )
        side = 1 if x1 > x0 else -1
        labels.append(
            {
                "x": x0,
                "y": y0,
                "text": edge["label"],
                "xanchor": "left" if side > 0 else "right",
                "xshift": 10 * side,
                "yanchor": "top",
                "yshift": -4,
            }
        )
    for name, node in graph.nodes(data=True):
        labels.append(_name_label(node, *places[name]))
    nodes = [node for _, node in graph.nodes(data=True)]
    traces.append(
        go.Scatter(
            x=[places[name][0] for name in graph],
            y=[places[name][1] for name in graph],
            mode="markers",
            marker={
                "size": [42 if name == "user" else 20 for name in graph],
                "color": [node["colour"] for node in nodes],
                "opacity": 1,
            },
            customdata=[node.get("opens", ["", ""]) for node in nodes],
            hovertext=[
                f"{escape.plotly(n['label'])}<br>{escape.plotly(', '.join(n.get('tags', [])))}" for n in nodes
            ],
            hoverinfo="text",
        )
    )
    rows = max(SHOWN_PATHS, SHOWN_LIKES) + 1
    return framed(
        traces,
        98 * rows,
        showlegend=False,
        annotations=[{"showarrow": False, "font": {"size": 12}, **label} for label in labels],
        xaxis={"visible": False, "range": [0, 1.04]},
        yaxis={"visible": False, "range": [0.3 - rows / 2 - 0.1, rows / 2 + 0.25]},
    )


def _shown_parts(parts: pd.Series, most: int, total: float, digits: int) -> list[float]:
    """The largest parts and then the rest, rounded. The last takes up the rounding, so the sum is exact."""
    leading = [round(part, digits) for part in parts[: min(most, len(parts) - 1)]]
    return [*leading, round(total - sum(leading), digits) + 0.0]


def _others(count: int, noun: str) -> str:
    return f"1 other {noun}" if count == 1 else f"All {count:,} other {noun}s"


def _positions(graph: nx.DiGraph) -> dict[Any, tuple[float, float]]:
    places: dict[Any, tuple[float, float]] = {}
    for layer, x in LAYER_X.items():
        names = [name for name, its_layer in graph.nodes(data="layer") if its_layer == layer]
        places |= {name: (x, (len(names) - 1) / 2 - row) for row, name in enumerate(names)}
    return places


def _name_label(node: dict[str, Any], x: float, y: float) -> dict[str, Any]:
    if node["layer"] == "user":
        return {"x": x, "y": y, "text": "User", "font": {"size": 12, "color": "white"}}
    width = LABEL_WIDTH[node["layer"]]
    if node["layer"] == "item":
        text = f"{escape.plotly(node['label'], width, 6)}<br><b>{node['note']}</b>"
        return {"x": x, "y": y, "text": text, "xanchor": "left", "xshift": 12, "align": "left"}
    return {"x": x, "y": y, "text": escape.plotly(node["label"], width), "yanchor": "bottom", "yshift": 11}
