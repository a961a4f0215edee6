"""Find users: the audience of something, look-alikes, and profiles."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st
from streamlit import column_config

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.links import link
from ecf_app.widgets.pickers import cluster_choices, item_choices, label_tag_choices, user_choices
from ecf_app.widgets.profile import show_profile
from ecf_app.widgets.tables import bar, download, page_of, show_table, turn_pages
from ecf_app.widgets.views import pick_view
from ecf_core.model import fans_of, split_ids

KINDS = {
    "Cluster": (cluster_choices, "Weight", "have a weight for this cluster"),
    "Tag": (label_tag_choices, "Share of profile", "have this tag in their profile"),
    "Item": (item_choices, "Score", "have not seen this item, and share a taste with it"),
}
PAGE_SIZE = 10
MOST_LISTED = 1000
MOST_WORDED = 10_000  # a longer download goes without reasons, which would take minutes


def listed_so_far() -> int:
    """Reasons are worded only as far as the page that is open."""
    return PAGE_SIZE * url.choice("page", range(1, MOST_LISTED // PAGE_SIZE + 1))


def show_users(
    users: pd.DataFrame, score_label: str, who: str, everyone: Callable[[bool], pd.DataFrame], file_stem: str
) -> None:
    if not (total := users.attrs["total"]):
        st.info(f"No users {who}.")
        return
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{total:,}** of {len(run.data.users):,} users {who}. The strongest come first.")
        download(lambda: everyone(total <= MOST_WORDED), "audience", f"Download all {total:,}", file_stem)
    listed = range(min(total, MOST_LISTED))
    with st.container(key="users", gap="xsmall"):
        for row in page_of(users, PAGE_SIZE, len(listed)).itertuples():
            with st.container(border=True, gap=None):
                with st.container(horizontal=True, vertical_alignment="center"):
                    link("why", f"{row.rank}. User {row.user}", user=row.user)
                    text.show(
                        text.faint(f"{score_label} {row.score:.2f} · {text.counted(row.likes, 'like')}")
                    )
                text.show(text.line(row.reason))
    turn_pages(listed, PAGE_SIZE)
    if total > MOST_LISTED:
        st.caption(f"The pages hold the first {MOST_LISTED:,}, and the download holds them all.")


def show_audience() -> None:
    kinds = [kind for kind in KINDS if kind != "Tag" or len(run.data.label_tags.names)]
    kind = url.choice("of", kinds)
    choices, score_label, who = KINDS[kind][0](run), *KINDS[kind][1:]
    with st.container(horizontal=True):
        st.segmented_control("Audience of", kinds, required=True, **url.tied("of", kind, ["page"]))
        picked = choices.pick_one(kind, kind.lower(), choices.first, ["page"]) or ""
    target: dict[str, Any] = {kind.lower(): picked}
    show_users(
        run.audience(k=listed_so_far(), **target),
        score_label,
        who,
        lambda reasons: run.audience(k=None, reasons=reasons, **target),
        f"audience-{choices.name_of(picked)[:60]}",
    )


def show_look_alikes() -> None:
    with st.grid(2, min_column_width=240):
        seeds = user_choices(run).pick_many("Seed users", "seed", ["page"], placeholder="Pick some")
        item = item_choices(run).pick_one("And the fans of", "fans", clears=["page"], placeholder="Any title")
    pasted = url.get("pasted")
    about = "One on each line, or with commas between them"
    st.text_area("Or paste user ids", height=68, placeholder=about, **url.tied("pasted", pasted, ["page"]))
    given = list(dict.fromkeys([*seeds, *split_ids(pasted), *(fans_of(run.model, item) if item else [])]))
    seeds = [user for user in given if user in run.data.users]
    text.warn_of_unknown("user", [user for user in given if user not in run.data.users])
    if not seeds:
        st.info("Pick a few users, or the fans of an item, to find others like them.")
        return
    found = run.look_alikes(seeds, listed_so_far())
    st.subheader(f"What sets {text.counted(len(seeds), 'seed user')} apart", anchor=False)
    columns = {
        "name": "Cluster",
        "seeds": bar("Seeds' weight", found.clusters["seeds"]),
        "everyone": column_config.NumberColumn("Everyone's", format="%.2f"),
    }
    show_table(found.clusters, "seed-clusters", columns, opens="cluster", rows=5)
    st.subheader("Users like them", anchor=False)
    target = f"fans-of-{item_choices(run).name_of(item)[:60]}" if item else "-".join(seeds[:3])
    show_users(
        found.users,
        "Resemblance",
        "resemble them more than the average user does",
        lambda reasons: run.look_alikes(seeds, None, reasons=reasons).users,
        f"look-alikes-{target}",
    )


def show_profiles() -> None:
    choices = user_choices(run)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        user = choices.pick_one("User", "user", choices.first)
        download(lambda: run.profiles("tags"), "tag-features", "All profiles, by tag")
        download(lambda: run.profiles("clusters"), "cluster-features", "All profiles, by cluster")
    show_profile(run, user or "")


run = current_run()
text.page_title(
    "Audiences", "Who is drawn to a taste, a tag or an item, and who resembles the users you name."
)
VIEWS = {"Audience": show_audience, "Look-alikes": show_look_alikes, "Profiles": show_profiles}
VIEWS[pick_view(list(VIEWS), clears=["page"])]()
