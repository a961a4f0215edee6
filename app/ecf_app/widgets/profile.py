"""Someone's tastes as clusters and tags."""

import streamlit as st

from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.tables import download, show_cluster_links
from ecf_core import Run
from ecf_core.figures import weight_bars

SHOWN = 8


def show_profile(run: Run, user: str) -> None:
    profile = run.profile(user)
    if profile.clusters.empty:
        st.info("This user has no likes that point to a taste, so they are offered popular items.")
        return
    distinct = run.model.one_of_each_group(profile.clusters["cluster"].to_numpy())
    clusters = profile.clusters[profile.clusters["cluster"].isin(distinct)]
    with st.grid(2, min_column_width=380, gap="medium"):
        with st.container():
            st.subheader("Strongest clusters", anchor=False)
            show_cluster_links(clusters, "weight", "profile-clusters", SHOWN)
        if profile.tags.empty:
            return
        with st.container():
            st.subheader(
                "Tags", anchor=False, help="Each tag's share of the members of this user's clusters."
            )
            tags = profile.tags.head(SHOWN)
            show_chart(weight_bars(tags["tag"], tags["weight"]), "The user's strongest tags")
            download(profile.tags, "profile-tags")
