"""Recommendations from a few titles, and what steering does to them."""

import pandas as pd
import streamlit as st

from ecf_app import escape, url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.pickers import item_choices
from ecf_app.widgets.playlists import show_playlists
from ecf_app.widgets.recommendations import show_recommendations
from ecf_app.widgets.steering import PARAMETERS, is_steered, steering_controls
from ecf_app.widgets.tables import download
from ecf_core.model.examples import example_histories
from ecf_core.model.query import make_query

VIEWS = ["Before and after", "Why", "Playlists"]
UNSTEERED = dict.fromkeys(PARAMETERS)


def show_list(title: str, table: pd.DataFrame, notes: list[str]) -> None:
    st.subheader(title, anchor=False)
    if table.empty:
        st.info("No unseen item is left. Loosen the tags that you require or exclude.")
        return
    rows = zip(table["title"], notes, table["reason"], strict=True)
    text.show(text.numbered(text.strong(name, note) + text.faint(reason) for name, note, reason in rows))
    download(table, f"{title.lower()}-list")


def move(before: int | None, now: int) -> str:
    return (
        "new"
        if before is None
        else ""
        if before == now
        else f"{'up' if now < before else 'down'} {abs(before - now)}"
    )


run = current_run()
text.page_title("Try it", "Pick a few titles and steer the result. Nothing here changes the run.")

user, history = url.get("user") or None, None
if user:
    with st.container(horizontal=True, vertical_alignment="center"):
        text.show(text.line(f"Starting from the history of user {user}."))
        st.button("Pick titles instead", on_click=url.put, kwargs={"user": None, **UNSTEERED})
else:
    history = item_choices(run).pick_many("Titles you like", "like", ["steer"], placeholder="Type a title")
    if not history:
        st.write("Or start from an example:")
        for tag, items in example_histories(run.model).items():
            titles = " · ".join(run.model.titles[run.data.items.get_indexer(items)])
            label = f"**{escape.markdown(tag)}:** {escape.markdown(titles)}"
            st.button(label, on_click=url.put, kwargs={"like": items}, wrap=True)
        st.stop()

with st.expander("Steer: turn a taste up or down, or filter", expanded=True):
    steering = steering_controls(run, make_query(run.model, user, history))
view = url.choice("view", VIEWS)
with st.container(horizontal=True, horizontal_alignment="distribute"):
    st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **url.tied("view", view))
    st.button("Reset steering", on_click=url.put, kwargs=UNSTEERED, disabled=not is_steered(steering))

steered = run.recommend(user, history=history, steering=steering)
if view == "Why":
    show_recommendations(steered, lambda item: run.explain(user, item, history=history, steering=steering))
elif view == "Playlists":
    show_playlists(run.playlists(user, history=history, steering=steering))
else:
    original = run.recommend(user, history=history)
    ranks = dict(zip(original["item"], original["rank"], strict=True))
    left, right = st.columns(2, gap="medium")
    with left, st.container(key="original"):
        show_list("Original", original, ["" if item in set(steered["item"]) else "gone" for item in ranks])
    with right, st.container(key="steered"):
        if is_steered(steering):
            show_list(
                "Steered", steered, [move(ranks.get(row.item), row.rank) for row in steered.itertuples()]
            )
        else:
            st.subheader("Steered", anchor=False)
            st.info("Turn a taste up or off above, and the new list appears here.")
