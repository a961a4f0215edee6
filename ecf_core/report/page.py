"""Put the report together. Users' text travels as JSON, and the script only ever sets it as text."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ecf_core.arrays import best_first, row_entries, row_values
from ecf_core.evaluation.protocol import MODEL_TITLES, shortfall
from ecf_core.figures import escape
from ecf_core.figures.cluster_map import niche_map, taste_colour, whole_map
from ecf_core.figures.trend_lines import share_lines
from ecf_core.model import trends
from ecf_core.model.browse import broad_tastes, overview
from ecf_core.model.changes import Changes
from ecf_core.model.model import Model
from ecf_core.model.search import PLAIN_LETTERS
from ecf_core.model.timeline import has_trends, timeline_of
from ecf_core.store.manifest import Manifest

MEMBERS_SHOWN, TRENDS_SHOWN = 20, 5
CLUSTER_COLUMNS = [
    "cluster",
    "name",
    "tags",
    "shares",
    "weak_tags",
    "broad_taste",
    "group",
    "members",
    "audience",
]


def report_html(model: Model, manifest: Manifest, changes: Changes | None) -> str:
    # With "<" escaped, no title can end the script element that holds the data.
    data = json.dumps(_contents(model, manifest, changes), separators=(",", ":")).replace("<", "\\u003c")
    scripts = {"plotly": get_plotlyjs(), "script": _text("report/report.js")}
    digests = [base64.b64encode(hashlib.sha256(text.encode()).digest()).decode() for text in scripts.values()]
    return Template(_text("report/report.html")).substitute(
        scripts,
        allowed=" ".join(f"'sha256-{digest}'" for digest in digests),
        title=escape.markup(model.data.name),
        style=_text("report/report.css") + _text("figures/browse.css"),
        data=data,
    )


def _contents(model: Model, manifest: Manifest, changes: Changes | None) -> dict[str, Any]:
    clusters, tastes = overview(model), broad_tastes(model).drop(columns="best_known_items")
    niches = dict(list(clusters.groupby("broad_taste")))
    heaviest = [_heaviest(model, cluster) for cluster in clusters["cluster"]]
    items = sorted({item for members in heaviest for item, _ in members})
    main = model.forest.memberships[items].argmax(axis=1) if items else np.empty(0, int)
    return {
        "about": "{likes:,} likes by {users:,} users of {items:,} items".format(**model.data.counts),
        "trained": f"{manifest.created.day} {manifest.created:%B %Y}",
        "letters": PLAIN_LETTERS,
        "map": _figure(whole_map(model)),
        "tastes": _rows(
            tastes.assign(
                colour=tastes["broad_taste"].map(taste_colour),
                map=[_figure(niche_map(niches[taste])) for taste in tastes["broad_taste"]],
            )
        ),
        "clusters": _rows(clusters[CLUSTER_COLUMNS].assign(heaviest=heaviest)),
        "items": {
            item: [model.titles[item], cluster, int(model.data.popularity[item])]
            for item, cluster in zip(items, main.tolist(), strict=True)
        },
        "trends": _trends(model) if has_trends(model) else None,
        "changes": changes and changes.summary,
        "accuracy": {
            "test": manifest.test,
            "warning": shortfall(manifest.metrics),
            "rows": _rows(manifest.metrics_table().rename(columns={"metric": "Metric", **MODEL_TITLES})),
        },
    }


def _heaviest(model: Model, cluster: int) -> list[tuple[int, float]]:
    """Item numbers with their shares of the cluster's weight."""
    items, weights = row_entries(model.forest.members, cluster), row_values(model.forest.members, cluster)
    best = best_first(weights, MEMBERS_SHOWN)
    return list(
        zip(
            items[best].tolist(), (weights[best] / weights.sum()).astype(float).round(3).tolist(), strict=True
        )
    )


def _trends(model: Model) -> dict[str, Any]:
    time, levels = timeline_of(model), []
    for broad in (True, False):
        for direction in ("rising", "falling"):
            table = trends.surest(model, direction, broad).head(TRENDS_SHOWN)
            if numbers := table.iloc[:, 0].tolist():
                behind = [trends.items_behind(model, n, broad, 3)["title"].tolist() for n in numbers]
                shares = {column: table[column].map(trends.percent) for column in ("earlier", "recent")}
                levels.append(
                    {
                        "title": f"{direction.capitalize()} {'broad tastes' if broad else 'niches'}",
                        "figure": _figure(share_lines(trends.shares_over_time(model, numbers, broad), time)),
                        "rows": _rows(table.assign(behind=behind, **shares)),
                    }
                )
    return {"description": time.description, "levels": levels}


def _figure(figure: go.Figure) -> dict[str, Any]:
    """Without a template, as the page's script gives it the reader's theme."""
    contents = json.loads(figure.to_json())
    del contents["layout"]["template"]
    return contents


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    return json.loads(table.to_json(orient="records", double_precision=4))


def _text(name: str) -> str:
    return files("ecf_core").joinpath(name).read_text("utf-8")
