"""One cluster: how well its tags fit, its members, and its neighbours."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.links import go_to, link
from ecf_app.widgets.tables import bar, download, show_cluster_links, show_table
from ecf_core.figures.bars import tag_share_bars
from ecf_core.model.browse import nearest_clusters, tag_shares
from ecf_core.store.cluster_names import LONGEST_NAME

run = current_run()
if not url.get("cluster"):
    go_to("clusters")
cluster = run.model.cluster_number(url.get("cluster"))
about = run.model.atlas.iloc[cluster]

link("clusters", "All clusters", "arrow_back")
facts = (
    f"Cluster {cluster}, in tree {about['tree']} · {text.counted(about['members'], 'member')} · "
    f"Audience: the {text.counted(about['audience'], 'user')} with it among their ten strongest clusters"
)
text.show(text.heading(run.names[cluster]), text.chips(about["tags"]), text.faint(facts))
with st.container(horizontal=True, vertical_alignment="center"):
    with st.popover("Rename", icon=":material/edit:"), st.form(f"rename-{cluster}", border=False):
        name = st.text_input(
            "Name",
            run.model.given_names.get(cluster, ""),
            LONGEST_NAME,
            placeholder="Empty for the automatic name",
        )
        if st.form_submit_button("Save", type="primary"):
            run.rename_cluster(cluster, name or "")
            st.rerun()
    link("audiences", "See its audience", "group", cluster=cluster)

with st.grid(2, min_column_width=380, gap="medium"):
    with st.container():
        st.subheader(
            "How well the tags fit",
            anchor=False,
            help="A tag says something if members have it far more often than the catalogue does.",
        )
        if len(shares := tag_shares(run.model, cluster)):
            show_chart(tag_share_bars(shares), "Each tag's share of the members and of the catalogue")
            download(shares, "tag-shares")
        else:
            st.info("No member has a telling tag. The Missing tags page can suggest some.")
    with st.container():
        st.subheader("Nearest clusters", anchor=False)
        show_cluster_links(nearest_clusters(run.model, cluster), "similarity", "nearest-clusters")

st.subheader("Members", anchor=False)
members = run.members(cluster)
columns = {"title": "Title", "weight": bar("Weight", members["weight"]), "fans": "Liked by", "tags": "Tags"}
show_table(members, "members", columns, opens="item", rows=12)
