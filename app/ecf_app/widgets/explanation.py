"""One score on the page: the graph of its paths, and what stands behind and against it."""

import streamlit as st

from ecf_app import url
from ecf_app.widgets.charts import show_clickable_chart
from ecf_app.widgets.links import go_to
from ecf_app.widgets.tables import show_cluster_links, show_table
from ecf_core import Explanation
from ecf_core.model import HAD_BEFORE, NAMED_LIKES

GRAPH = "The paths from liked items through clusters to the item"
FACTORS = {"user_weight": "User weight", "membership": "× Membership", "trend": "× Trend", "boost": "× Boost"}


def show_explanation(explanation: Explanation) -> None:
    if not explanation.score:
        st.info("Its score is 0, so its rank comes from popularity alone.")
        return
    with st.container(key="why-graph", gap=None):  # the style sheet shows the one that fits
        with st.container(key="wide-graph"):
            show_clickable_chart(explanation.graph(), GRAPH)
        with st.container(key="narrow-graph"):
            show_clickable_chart(explanation.graph(narrow=True), f"{GRAPH}, from top to bottom")
    st.caption(_how_to_read(explanation))
    is_open = url.choice("paths", [False, True])
    tie = url.showing("paths", is_open, lambda opened: url.put(paths=opened or None))
    with st.expander("Every path, in a table", **tie):
        if is_open:
            _show_paths(explanation)


def show_lacking(explanation: Explanation) -> None:
    lacking = explanation.lacking
    if len(lacking):
        st.write("Its clusters that this user lacks, with their shares of its weight:")
        show_cluster_links(lacking, "share", "lacking-clusters", rows=5, format="{:.0%}")
    elif explanation.score:
        st.write("The user is in every cluster of this item, so only the weights hold it back.")


def _how_to_read(explanation: Explanation) -> str:
    notes = ["Each path is the user's weight for a cluster times the item's membership of it."]
    if explanation.trend != 1:
        notes.append("The trend sets the item's recent likes against its usual share.")
    notes.append("The paths add up to the score, and so do the likes.")
    if explanation.history["recency"].nunique() > 1:
        notes.append("A like's part includes how recent it is.")
    return " ".join([*notes, "Click a cluster or a title to open it."])


def _show_paths(explanation: Explanation) -> None:
    pulling = explanation.history.query("part > 0").groupby("cluster").head(NAMED_LIKES)
    paths = explanation.printed().paths
    paths["because_of"] = paths["cluster"].map(pulling.groupby("cluster")["title"].agg("; ".join)).fillna("")
    factors = {name: label for name, label in FACTORS.items() if name in paths}
    columns = {"name": "Path", **factors, "contribution": "= Adds", "because_of": "Mostly because of"}
    show_table(
        paths,
        "paths",
        columns,
        lambda row, _: (
            None if row["cluster"] in (None, HAD_BEFORE) else go_to("cluster", cluster=row["cluster"])
        ),
    )
