"""Playlists as cards."""

import pandas as pd
import streamlit as st

from ecf_app.widgets import text
from ecf_app.widgets.cluster_cards import cluster_chips
from ecf_app.widgets.links import link
from ecf_app.widgets.pictures import pictures, pictures_switch
from ecf_app.widgets.tables import download
from ecf_core import Run


def show_playlists(run: Run, playlists: pd.DataFrame) -> None:
    if playlists.empty:
        st.info("No cluster has enough unseen items for a playlist. Try a longer history, or less steering.")
        return
    st.caption("Whole taste clusters, as bundles of unseen items. No two are alike, and no item comes twice.")
    pictures_switch()
    with st.grid(2, min_column_width=300):
        for _, rows in playlists.groupby("playlist"):
            with st.container(border=True, gap="xsmall", height="stretch"):
                link("cluster", rows["name"].iloc[0], cluster=rows["cluster"].iloc[0])
                text.show(
                    cluster_chips(run.model, rows["cluster"].iloc[0]),
                    pictures(rows["item"][:4]),
                    text.numbered(map(text.line, rows["title"])),
                )
    download(playlists, "playlists")
