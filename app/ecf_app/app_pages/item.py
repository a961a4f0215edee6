"""One item: its clusters, and the items most like it."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.cluster_cards import show_trail
from ecf_app.widgets.links import go_to, link
from ecf_app.widgets.pictures import pictures, pictures_switch, with_pictures
from ecf_app.widgets.tables import bar, show_cluster_links, show_table
from ecf_core.model import describe

run = current_run()
if not (item := url.get("item")):
    go_to("clusters")
number = run.data.item_number(item)

clusters = run.clusters_of(item)
if clusters.empty:
    show_trail()
else:
    show_trail(*describe(run.model, clusters["cluster"][0])[["broad_taste", "broad_name"]])
fans = text.counted(run.data.popularity[number], "user")
text.show(
    text.heading(run.model.titles[number]),
    pictures([item]),
    text.chips(run.data.tag_lists[number]),
    text.faint(f"Liked by {fans}"),
)
with st.container(horizontal=True, vertical_alignment="center"):
    link("try_it", "Recommend from it", "tune", like=item)
    link("audiences", "Who would like it", "group", of="Item", item=item)
    link("missing_tags", "Tags it may lack", "sell", item=item, least=0)
    pictures_switch()

if clusters.empty:
    st.info("Nobody has liked this item yet, so it is in no cluster. Retrain once it has some likes.")
    st.stop()
st.subheader("Similar items", anchor=False)
similar = run.similar_items(item, 30)
columns = {"title": "Title", "score": bar("Score", similar["score"]), "shared_tags": "In common"}
similar, columns = with_pictures(similar, columns)
show_table(similar, "similar-items", columns, opens="item", rows=8)
st.subheader("Its clusters", anchor=False)
show_cluster_links(clusters, "weight", "item-clusters", rows=10)
