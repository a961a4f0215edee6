"""The controls that turn tastes up and down, kept in the address."""

from functools import partial

import streamlit as st

from ecf_app import escape, url
from ecf_core import Run
from ecf_core.model import Query, driving_tastes

LEVELS = {"Off": 0.0, "Down": 0.4, "As is": 1.0, "Up": 3.0}
UNCHANGED = "As is"
SHOWN_TASTES = 6


def taste_controls(run: Run, query: Query) -> dict[int, float]:
    """The factor of each steered cluster. On offer are those that carry the unsteered `query`'s list."""

    def set_level(cluster: int, level: str) -> None:
        changed = _levels(run) | {cluster: level}
        url.put(steer=[f"{c}={now}" for c, now in changed.items() if now != UNCHANGED])

    levels = _levels(run)
    offered = driving_tastes(query, 20)["cluster"].tolist()[:SHOWN_TASTES]
    with st.grid(3, min_column_width=205, vertical_alignment="bottom", key="tastes"):
        for cluster in dict.fromkeys([*offered, *levels]):
            tie = url.showing(f"steer-{cluster}", levels.get(cluster, UNCHANGED), partial(set_level, cluster))
            st.segmented_control(
                escape.markdown(run.names[cluster]), list(LEVELS), required=True, size="small", **tie
            )
    return {cluster: LEVELS[level] for cluster, level in levels.items()}


def _levels(run: Run) -> dict[int, str]:
    clusters = set(map(str, range(run.forest.n_clusters)))
    pairs = (value.partition("=") for value in url.newest().get("steer", []))
    return {int(cluster): level for cluster, _, level in pairs if cluster in clusters and level in LEVELS}
