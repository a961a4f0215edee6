"""Browse all clusters: a map, and a card for each."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_clickable_chart
from ecf_app.widgets.links import link
from ecf_app.widgets.tables import download, page_of, turn_pages
from ecf_core.figures.cluster_map import cluster_map
from ecf_core.model.browse import find_items, varied

CARDS = 12
ORDERS = {
    "Variety": varied,
    "Largest audience": lambda table: table,
    "Smallest audience": lambda table: table[::-1],
    "Most members": lambda table: table.sort_values("members", ascending=False, kind="stable"),
    "Name": lambda table: table.sort_values("name", key=lambda names: names.str.casefold()),
}
ALL_TREES = "All trees"

run = current_run()
text.page_title(
    "Taste clusters",
    "A cluster is a set of items that the same people like, with up to four tags. Click one to look inside.",
)

search, twins = url.get("search")[:200], url.choice("twins", [False, True])
trees = [ALL_TREES, *range(run.forest.trees)]
tree, order = url.choice("tree", trees), url.choice("order", list(ORDERS))
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.text_input(
        "Search", type="search", placeholder="A tag or a title", **url.tied("search", search, ["page"])
    )
    st.selectbox(
        "Tree",
        trees,
        width=120,
        help="Each tree groups the whole catalogue in its own way.",
        **url.tied("tree", tree, ["page"]),
    )
    st.selectbox("Sort by", list(ORDERS), width=175, **url.tied("order", order, ["page"]))
    st.toggle(
        "Near-twins",
        help="Many clusters nearly repeat another. Off, one card stands for each group.",
        **url.tied("twins", twins, ["page"]),
    )

if search.strip() and len(items := find_items(run.model, search, 4)):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Items:", width="content")
        for row in items.itertuples():
            link("item", row.title, item=row.item)

tree = None if tree == ALL_TREES else tree
everything = run.clusters()
show_clickable_chart(cluster_map(everything, run.clusters(search, tree)["cluster"]), "A map of all clusters")
st.caption("Near means similar, size means audience, and colour is one of its tags.")

found = ORDERS[order](run.clusters(search, tree, twins))
if found.empty:
    st.info("No cluster matches. Try part of a tag or of a well-known title.")
    st.stop()

group_sizes = everything["group"].value_counts()
with st.grid(min_column_width=270, key="cards"):
    for card in page_of(found, CARDS).itertuples():
        facts = [f"Audience {card.audience:,}", text.counted(card.members, "member")]
        if others := group_sizes[card.group] - 1:
            facts.append(text.counted(others, "near-twin"))
        with st.container(border=True, gap="xsmall", height="stretch"):
            link("cluster", card.name, cluster=card.cluster)
            text.show(
                text.chips(card.tags),
                *map(text.clipped, card.best_known[:4]),
                text.faint(" · ".join(facts)),
            )
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    st.caption(f"{len(found):,} of {text.counted(len(everything), 'cluster')}", width="content")
    turn_pages(found, CARDS)
    download(found, "clusters")
