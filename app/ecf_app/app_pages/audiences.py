"""Find users: the audience of something, look-alikes, and profiles."""

import pandas as pd
import streamlit as st
from streamlit import column_config

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.links import link
from ecf_app.widgets.pickers import cluster_choices, item_choices, tag_choices, user_choices
from ecf_app.widgets.profile import show_profile
from ecf_app.widgets.tables import bar, download, page_of, show_table, turn_pages
from ecf_core.model.audiences import fans_of

VIEWS = ["Audience", "Look-alikes", "Profiles"]
KINDS = ["Cluster", "Tag", "Item"]
SIZES = [100, 1000]
PAGE_SIZE = 10


def pick_size() -> int:
    size = url.choice("size", SIZES)
    st.selectbox("Users to list", SIZES, width=110, **url.tied("size", size))
    return size


def show_users(users: pd.DataFrame, score_label: str) -> None:
    if users.empty:
        st.info("No user is drawn to this. Try another.")
        return
    with st.container(key="users", gap="xsmall"):
        for row in page_of(users, PAGE_SIZE).itertuples():
            with st.container(border=True, gap=None):
                with st.container(horizontal=True, vertical_alignment="center"):
                    link("why", f"{row.rank}. User {row.user}", user=row.user)
                    text.show(
                        text.faint(f"{score_label} {row.score:.2f} · {text.counted(row.likes, 'like')}")
                    )
                text.show(text.line(row.reason))
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        turn_pages(users, PAGE_SIZE)
        download(users, "audience")


run = current_run()
text.page_title(
    "Audiences", "Who is drawn to a taste, a tag or an item, and who resembles the users you name."
)
view = url.choice("view", VIEWS)
st.segmented_control(
    "View", VIEWS, required=True, label_visibility="collapsed", **url.tied("view", view, ["page"])
)

if view == "Audience":
    kind = url.choice("of", KINDS)
    choices = {"Cluster": cluster_choices, "Tag": tag_choices, "Item": item_choices}[kind](run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.segmented_control("Audience of", KINDS, required=True, **url.tied("of", kind, ["page"]))
        target = choices.pick_one(kind, kind.lower(), choices.first, ["page"])
        size = pick_size()
    if kind == "Item":
        st.caption("Users who have already seen it are left out.")
    users = run.audience(k=size, **{kind.lower(): target})  # type: ignore[arg-type]
    show_users(users, {"Cluster": "Weight", "Tag": "Share of profile", "Item": "Score"}[kind])
elif view == "Look-alikes":
    with st.container(horizontal=True, vertical_alignment="bottom"):
        seeds = user_choices(run).pick_many("Seed users", "seed", ["page"], placeholder="Pick some")
        item = item_choices(run).pick_one("And the fans of", "fans", clears=["page"], placeholder="Any title")
        size = pick_size()
    with st.expander("Paste a list of user ids", type="compact"):
        pasted = st.text_area("One id on each line", key="pasted-seeds")
    seeds = [*seeds, *filter(str.strip, pasted.splitlines()), *(fans_of(run.model, item) if item else [])]
    if not seeds:
        st.info("Pick a few users, or the fans of an item, to find others like them.")
        st.stop()
    found = run.look_alikes(seeds, size)
    st.subheader(f"What sets {text.counted(len(set(seeds)), 'seed user')} apart", anchor=False)
    everyone = column_config.NumberColumn("Everyone's", format="%.2f")
    columns = {
        "name": "Cluster",
        "seeds": bar("Seeds' weight", found.clusters["seeds"]),
        "everyone": everyone,
    }
    show_table(found.clusters, "seed-clusters", columns, opens="cluster", rows=5)
    st.subheader("Users like them", anchor=False)
    show_users(found.users, "Resemblance")
else:
    choices = user_choices(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        user = choices.pick_one("User", "user", choices.first)
        download(lambda: run.profiles("tags"), "tag-features", "All profiles, by tag")
        download(lambda: run.profiles("clusters"), "cluster-features", "All profiles, by cluster")
    show_profile(run, user or "")
