"""One cluster: how well its tags fit, its members, its neighbours and its share over time."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.cluster_cards import cluster_chips, show_trail
from ecf_app.widgets.links import go_to, link
from ecf_app.widgets.pictures import pictures_switch, with_pictures
from ecf_app.widgets.tables import bar, download, show_cluster_links, show_table
from ecf_app.widgets.trend_details import show_trend
from ecf_core.figures import tag_share_bars
from ecf_core.model import describe, has_trends, nearest_clusters, tag_share_table
from ecf_core.store import LONGEST_NAME

run = current_run()
if not url.get("cluster"):
    go_to("clusters")
cluster = run.model.cluster_number(url.get("cluster"))
about = describe(run.model, cluster)


def rename() -> None:
    st.session_state["renaming"] = False
    with text.errors_shown():
        run.rename_cluster(cluster, st.session_state[f"name-{cluster}"] or "")


show_trail(about["broad_taste"], about["broad_name"])
if not about["members"]:
    text.show(text.heading(run.names[cluster]))
    st.info(f"Cluster {cluster} has no members. If an update retired it, its number will not be used again.")
    st.stop()
facts = (
    f"Cluster {cluster}, in tree {about['tree']} · {text.counted(about['members'], 'member')} · "
    f"Audience: the {text.counted(about['audience'], 'user')} with it among their ten strongest clusters"
)
text.show(text.heading(run.names[cluster]), cluster_chips(run.model, cluster), text.faint(facts))
with st.container(horizontal=True, vertical_alignment="center"):
    box = st.popover("Rename", icon=":material/edit:", key="renaming", on_change="rerun")
    with box, st.form(f"rename-{cluster}", border=False):
        st.text_input(
            "Name",
            run.model.given_names.get(cluster, ""),
            LONGEST_NAME,
            key=f"name-{cluster}",
            placeholder="Empty for the automatic name",
        )
        st.form_submit_button("Save", type="primary", on_click=rename)
    link("audiences", "See its audience", "group", cluster=cluster)
    pictures_switch()

st.subheader("Members", anchor=False)
members = run.members(cluster)
columns = {"title": "Title", "weight": bar("Weight", members["weight"]), "fans": "Liked by"}
members, columns = with_pictures(members, columns | ({"tags": "Tags"} if len(run.data.tags) else {}))
show_table(members, "members", columns, opens="item", rows=8)

with st.grid(2, min_column_width=300, gap="medium"):
    with st.container():
        st.subheader(
            "How well the tags fit",
            anchor=False,
            help="A tag says something if members have it far more often than the catalogue does.",
        )
        if len(shares := tag_share_table(run.model, cluster)):
            show_chart(tag_share_bars(shares), "Each tag's share of the members and of the catalogue")
            download(shares, "tag-shares")
        else:
            st.info("No tag is true of this cluster, so it is named by its members.")
    with st.container():
        st.subheader("Nearest clusters", anchor=False)
        show_cluster_links(nearest_clusters(run.model, cluster), "similarity", "nearest-clusters")

if has_trends(run.model):
    show_trend(run.model, cluster, broad=False)
