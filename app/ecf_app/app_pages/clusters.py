"""Browse the tastes: the broad ones, the niches of one, all clusters, or those that a search finds."""

import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_clickable_chart
from ecf_app.widgets.cluster_cards import share_chips, show_cluster_cards, show_taste_cards, show_trail
from ecf_app.widgets.links import link
from ecf_app.widgets.pictures import pictures_switch
from ecf_app.widgets.sharing import show_names_file, show_report_button
from ecf_app.widgets.tables import download, page_of, turn_pages
from ecf_app.widgets.trend_details import show_trend
from ecf_core.figures import niche_map, search_map, whole_map
from ecf_core.model import find_items, has_trends, overview

CARDS = 12
ORDERS = {
    "Best match": lambda table: table,
    "Largest audience": lambda table: table.sort_values("audience", ascending=False, kind="stable"),
    "Smallest audience": lambda table: table.sort_values("audience", kind="stable"),
    "Most members": lambda table: table.sort_values("members", ascending=False, kind="stable"),
    "Name": lambda table: table.sort_values("name", key=lambda names: names.str.casefold()),
}
ALL_TREES = "All trees"


def show_map(figure: go.Figure, caption: str) -> None:
    with st.container(key="map", gap=None):
        show_clickable_chart(figure, "A map of the clusters")
        st.caption(caption)


def show_list(clusters: pd.DataFrame) -> None:
    """Cards for these clusters, with the controls that narrow and sort them."""
    orders, trees = list(ORDERS)[0 if search else 1 :], [ALL_TREES, *range(run.forest.trees)]
    tree, order, twins = (
        url.choice("tree", trees),
        url.choice("order", orders),
        url.choice("twins", [False, True]),
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox("Sort by", orders, width=175, **url.tied("order", order, ["page"]))
        about = "Each tree groups the whole catalogue in its own way."
        st.selectbox("Tree", trees, width=120, help=about, **url.tied("tree", tree, ["page"]))
        about = "Many clusters nearly repeat another. Off, one card stands for each group."
        st.toggle("Near-twins", help=about, **url.tied("twins", twins, ["page"]))
    listed = clusters if tree == ALL_TREES else clusters[clusters["tree"] == tree]
    listed = ORDERS[order](listed if twins else listed.drop_duplicates("group"))
    show_cluster_cards(run.model, page_of(listed, CARDS))
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.caption(f"{len(listed):,} of {text.counted(len(clusters), 'cluster')}", width="content")
        turn_pages(listed, CARDS)
        download(listed, "clusters")


def show_found() -> None:
    if len(items := find_items(run.model, search, 4)):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("Items:", width="content")
            for row in items.itertuples():
                link("item", row.title, item=row.item)
    if (found := overview(run.model, search)).empty:
        st.info("No cluster matches. Try a tag, or a word of a title.")
        return
    show_map(search_map(run.model, found), "The lit dots match, the larger the better. Click one to open it.")
    show_list(found)


run = current_run()
search, tastes = url.get("search")[:200].strip(), run.broad_tastes().set_index("broad_taste", drop=False)
broad = url.choice("broad", [None, "all", *tastes.index])

if search or broad is not None:
    show_trail()
if search or broad in (None, "all"):
    counts = f"{text.counted(len(tastes), 'broad taste')} and {text.counted(tastes['niches'].sum(), 'niche')}"
    text.page_title("Taste clusters", f"Sets of items that the same people like: {counts}.")
else:
    taste = tastes.loc[broad]
    counts = f"{taste['share_of_likes']:.1%} of all likes and {text.counted(taste['niches'], 'niche')}"
    chips = share_chips(taste["tags"], taste["shares"])
    text.show(text.heading(taste["name"]), chips, text.faint(f"A broad taste, with {counts}."))
with st.container(horizontal=True, vertical_alignment="center"):
    st.text_input(
        "Search",
        type="search",
        placeholder="Search all clusters for a tag or a title",
        label_visibility="collapsed",
        **url.tied("search", url.get("search")[:200], ["page", "order", "broad"]),
    )
    pictures_switch()
    show_names_file(run)
    show_report_button(run)

if search:
    show_found()
elif broad == "all":
    show_list(overview(run.model))
elif broad is not None:
    niches = overview(run.model, broad_taste=broad)
    show_map(niche_map(niches), "Each dot is a niche, and size means audience. Click one to open it.")
    show_list(niches)
    if has_trends(run.model):
        show_trend(run.model, broad, broad=True)
else:
    show_map(
        whole_map(run.model), "Each colour is a broad taste, and each dot a niche. Click a taste to open it."
    )
    show_taste_cards(tastes)
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        link("clusters", "List all clusters", "list", broad="all")
        download(tastes, "broad-tastes")
