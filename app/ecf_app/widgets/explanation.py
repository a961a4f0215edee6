"""One score on the page: the graph of its paths, and what stands behind and against it."""

import streamlit as st
from streamlit import column_config

from ecf_app.widgets import text
from ecf_app.widgets.charts import show_clickable_chart
from ecf_app.widgets.tables import bar, show_table
from ecf_core.figures.why_graph import why_graph
from ecf_core.model.explain import Explanation
from ecf_core.model.sentences import NAMED_ITEMS


def show_explanation(explanation: Explanation) -> None:
    if explanation.paths.empty:
        st.info("The score is 0: this item and this history have no taste cluster in common.")
        return
    show_clickable_chart(why_graph(explanation), "The paths from liked items through clusters to the item")
    st.caption(
        "Each path is the user's weight for a cluster times the item's. The paths add up to the score, "
        "and so do the likes on the left. Click a cluster or a title to open it."
    )
    details = st.expander(
        f"All {text.counted(len(explanation.paths), 'path')}", key="all-paths", on_change="rerun"
    )
    if details.open:
        with details:
            _show_paths(explanation)


def show_lacking(explanation: Explanation) -> None:
    lacking = explanation.lacking
    if lacking.empty:
        st.write("The user is in every cluster of this item, so only the weights hold it back.")
        return
    st.write(f"**{lacking['share'].sum():.0%} of its weight** is in clusters that this user lacks:")
    columns = {
        "name": "Cluster",
        "tags": "Tags",
        "share": bar("Share of the item", lacking["share"], "percent"),
    }
    show_table(lacking, "lacking-clusters", columns, opens="cluster", rows=5)


def _show_paths(explanation: Explanation) -> None:
    pulling = explanation.history.query("part > 0").groupby("cluster").head(NAMED_ITEMS)
    because = pulling.groupby("cluster")["title"].agg("; ".join)
    paths = explanation.paths.assign(because_of=explanation.paths["cluster"].map(because))
    columns = {
        "name": "Cluster",
        "user_weight": column_config.NumberColumn("User weight", format="%.3f"),
        "item_weight": column_config.NumberColumn("Item weight", format="%.2f"),
        "contribution": bar("Adds", paths["contribution"]),
        "tags": "Tags",
        "because_of": "Mostly because of",
    }
    show_table(paths, "paths", columns, opens="cluster")
