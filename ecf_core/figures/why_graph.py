"""Liked items → user → clusters → item, with numbers that multiply out and add up as printed."""

from typing import Any, NamedTuple

import networkx as nx
import plotly.graph_objects as go

from ecf_core.figures import escape
from ecf_core.figures.style import ACCENT, AGAINST, COOL, GREY, WARM, framed
from ecf_core.model.explain import HAD_BEFORE, Explanation
from ecf_core.model.sentences import counted

SHOWN_PATHS = 3
SHOWN_LIKES = 3
LINE = 16  # pixels, which are also the unit of the y axis
# In the wide figure. x runs from 0 to 1.
ROW = 104
LAYER_X = {"like": 0.12, "user": 0.31, "path": 0.55, "item": 0.81}
LABEL_WIDTH = {"like": 19, "path": 28, "item": 13}
# In the narrow one.
TRUNK_X, DOT_X = 0.035, 0.1
NARROW_LABEL_WIDTH = 34


class _Place(NamedTuple):
    x: float
    y: float
    box: tuple[float, float, float, float]  # left, right, top, bottom: the area that a click may hit


def why_graph(explanation: Explanation, narrow: bool = False) -> go.Figure:
    """Left to right, for 680 pixels or more; or `narrow`, from top to bottom, for 300 or more."""
    graph = explanation_network(explanation)
    places, routes, labels = (_narrow_layout if narrow else _wide_layout)(graph)
    heaviest = max((abs(weight) for _, _, weight in graph.edges(data="weight")), default=0) or 1
    traces: list[Any] = []
    for (start, end), route in routes.items():
        weight, outer = graph.edges[start, end]["weight"], end if start == "user" else start
        colour = AGAINST if weight < 0 else graph.nodes[outer]["colour"]
        line, (x, y) = {"width": 1 + 8 * abs(weight) / heaviest, "color": colour}, zip(*route, strict=True)
        traces.append({"x": x, "y": y, "mode": "lines", "line": line, "opacity": 0.4, "hoverinfo": "skip"})
    height = max(place.box[3] for place in places.values())
    return framed(
        [*traces, *_nodes(graph, places, 20 if narrow else 42)],
        int(height) + 8,
        showlegend=False,
        hovermode="closest",
        annotations=[{"showarrow": False, "font": {"size": 12}, **label} for label in labels],
        xaxis={"visible": False, "range": [0, 1]},
        yaxis={"visible": False, "range": [height, 0]},
    )


def explanation_network(explanation: Explanation) -> nx.DiGraph:
    """The edges into the user add up to the score, and so do those into the item. A note has the numbers."""
    shown, graph = explanation.printed(SHOWN_PATHS, SHOWN_LIKES), nx.DiGraph()
    user = "The titles you picked" if explanation.user is None else f"User {explanation.user}"
    graph.add_node("user", layer="user", label=user, note="", colour=COOL)
    look = {"note": f"<b>score {shown.score}</b>", "colour": WARM, "opens": ["item", explanation.item]}
    graph.add_node("item", layer="item", label=explanation.title, **look)

    in_order = explanation.history["recency"].nunique() > 1
    for place, like in enumerate(shown.likes.itertuples()):
        look = {"colour": GREY} if like.item is None else {"colour": WARM, "opens": ["item", like.item]}
        part = like.part if like.part.startswith("-") else f"+{like.part}"
        when = f" · {_recency_words(like.recency)}" if in_order and like.item is not None else ""
        graph.add_node(("like", place), layer="like", label=like.title, note=f"<b>{part}</b>{when}", **look)
        graph.add_edge(("like", place), "user", weight=float(like.part))

    tags = dict(zip(explanation.paths["cluster"], explanation.paths["tags"], strict=True))
    for place, path in enumerate(shown.paths.to_dict("records")):
        node, cluster, note = ("path", place), path["cluster"], f"<b>{path['contribution']}</b>"
        look = {"colour": GREY if cluster is None else COOL}
        if cluster not in (None, HAD_BEFORE):
            look = {"colour": ACCENT, "opens": ["cluster", cluster], "tags": tags[cluster]}
        if cluster is not None:
            named = [name for name in ("trend", "boost") if path.get(name, "1") != "1"]
            factors = "<br>".join(f" × {name} {path[name]}" for name in named)
            note = f"{path['user_weight']} × {path['membership']}{factors} = {note}"
        graph.add_node(node, layer="path", label=path["name"], note=note, **look)
        graph.add_edges_from([("user", node), (node, "item")], weight=float(path["contribution"]))
    return graph


def _recency_words(rank: int) -> str:
    return "latest" if rank == 1 else f"{counted(rank - 1, 'like')} ago"


_Layout = tuple[dict[Any, _Place], dict[tuple[Any, Any], list[tuple[float, float]]], list[dict[str, Any]]]


def _wide_layout(graph: nx.DiGraph) -> _Layout:
    layers = {layer: [name for name, its in graph.nodes(data="layer") if its == layer] for layer in LAYER_X}
    rows = max(2, *map(len, layers.values()))
    places, routes, labels = {}, {}, []
    label: dict[str, Any]
    for layer, names in layers.items():
        for row, name in enumerate(names):
            node, x, y = graph.nodes[name], LAYER_X[layer], ROW * (row + (rows - len(names)) / 2) + 4 * LINE
            if layer == "user":
                box, label = (x, x, y, y), {"text": "User", "font": {"size": 12, "color": "white"}}
            elif layer == "item":
                text = f"{escape.plotly(node['label'], LABEL_WIDTH[layer], 6)}<br>{node['note']}"
                box = x, 1, y - 4 * LINE, y + 4 * LINE
                label = {"text": text, "xanchor": "left", "xshift": 12, "align": "left"}
            else:
                text = escape.plotly(node["label"], LABEL_WIDTH[layer])
                box = x - 0.12, x + 0.12, y - 4 * LINE, y + ROW - 4 * LINE
                label = {"text": text, "yanchor": "bottom", "yshift": 11}
                labels.append({"x": x, "y": y, "text": node["note"], "yanchor": "top", "yshift": -9})
            places[name] = _Place(x, y, box)
            labels.append({"x": x, "y": y, **label})
    for start, end in graph.edges:
        outer, hub = (places[end], places[start]) if start == "user" else (places[start], places[end])
        # Level beside the outer node, so that no line crosses its name or its numbers.
        routes[start, end] = [outer[:2], (outer.x + 0.85 * (hub.x - outer.x), outer.y), hub[:2]]
    return places, routes, labels


def _narrow_layout(graph: nx.DiGraph) -> _Layout:
    """A node on each row, with its numbers under its name."""
    places, labels, top = {}, [], 0.0
    for name, node in sorted(
        graph.nodes(data=True), key=lambda named: list(LAYER_X).index(named[1]["layer"])
    ):
        text = "<br>".join(filter(None, [escape.plotly(node["label"], NARROW_LABEL_WIDTH), node["note"]]))
        bottom = top + LINE * (text.count("<br>") + 1) + 14
        x, y = TRUNK_X if name == "user" else DOT_X, (top + bottom) / 2
        places[name], top = _Place(x, y, (0, 1, top, bottom)), bottom
        labels.append({"x": x, "y": y, "text": text, "xanchor": "left", "xshift": 13, "align": "left"})
    routes = {}
    for start, end in graph.edges:
        outer = places[end if start == "user" else start]
        bend = [] if end == "item" else [(TRUNK_X, outer.y)]
        routes[start, end] = [places[start][:2], *bend, places[end][:2]]
    return places, routes, labels


def _nodes(graph: nx.DiGraph, places: dict[Any, _Place], user_size: int) -> list[dict[str, Any]]:
    """The dots, and under them an unseen bar for each node, since Plotly reports no click on a label."""

    def about(names: list[Any]) -> dict[str, Any]:
        nodes = [graph.nodes[name] for name in names]
        return {
            "customdata": [node.get("opens", ["", ""]) for node in nodes],
            "hovertext": [
                f"{escape.plotly(node['label'])}<br>{escape.plotly(', '.join(node.get('tags', [])))}"
                for node in nodes
            ],
            "hoverinfo": "text",
        }

    linked = [name for name, opens in graph.nodes(data="opens") if opens]
    boxes = [places[name].box for name in linked]
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": [left for left, _, _, _ in boxes],
        "x": [right - left for left, right, _, _ in boxes],
        "y": [(top + bottom) / 2 for _, _, top, bottom in boxes],
        "width": [bottom - top for _, _, top, bottom in boxes],
        "marker": {"color": "rgba(0,0,0,0)", "line": {"width": 0}},
    }
    dots = {
        "x": [places[name].x for name in graph],
        "y": [places[name].y for name in graph],
        "mode": "markers",
        "marker": {
            "size": [user_size if name == "user" else 18 for name in graph],
            "color": [colour for _, colour in graph.nodes(data="colour")],
            "opacity": 1,
        },
    }
    return [bars | about(linked), dots | about(list(graph))]
