"""The controls that make a Steering, kept in the address."""

from functools import partial

import streamlit as st

from ecf_app import escape, url
from ecf_app.widgets.pickers import item_choices, tag_choices
from ecf_core.model.query import Query
from ecf_core.model.recommend import driving_tastes
from ecf_core.model.steering import Steering
from ecf_core.run import Run

LEVELS = {"Off": 0.0, "Down": 0.4, "As is": 1.0, "Up": 3.0}
UNCHANGED = "As is"
SHOWN_TASTES = 6
PARAMETERS = ("steer", "drop", "require", "exclude")


def steering_controls(run: Run, query: Query) -> Steering:
    """`query` is the unsteered one. The tastes on offer are those that carry its list."""
    known = {f"{cluster}={level}" for cluster in range(run.forest.n_clusters) for level in LEVELS}

    def current_levels() -> dict[int, str]:
        pairs = (value.split("=") for value in url.newest().get("steer", []) if value in known)
        return {int(cluster): level for cluster, level in pairs}

    def set_level(cluster: int, level: str) -> None:
        changed = current_levels() | {cluster: level}
        url.put(steer=[f"{c}={now}" for c, now in changed.items() if now != UNCHANGED])

    levels = current_levels()
    offered = driving_tastes(query, 20)["cluster"].tolist()[:SHOWN_TASTES]
    with st.grid(3, min_column_width=205, vertical_alignment="bottom", key="tastes"):
        for cluster in dict.fromkeys([*offered, *levels]):
            tie = url.showing(f"steer-{cluster}", levels.get(cluster, UNCHANGED), partial(set_level, cluster))
            st.segmented_control(
                escape.markdown(run.names[cluster]), list(LEVELS), required=True, size="small", **tie
            )

    with st.grid(3, min_column_width=135):
        drop = item_choices(run).among(query.history).pick_many("Ignore a like", "drop", placeholder="None")
        require = tag_choices(run).pick_many("Require a tag", "require", placeholder="Any")
        exclude = tag_choices(run).pick_many("Exclude a tag", "exclude", placeholder="None")
    factors = {cluster: LEVELS[level] for cluster, level in levels.items()}
    return Steering(clusters=factors, twins=True, drop=drop, require_tags=require, exclude_tags=exclude)


def is_steered(steering: Steering) -> bool:
    return steering != Steering(twins=True, drop=[], require_tags=[], exclude_tags=[])
