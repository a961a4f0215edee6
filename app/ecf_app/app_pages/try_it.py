"""Recommendations from a few titles or a user's past, and what steering and rules do to them."""

import pandas as pd
import streamlit as st

from ecf_app import escape, url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.pickers import item_choices, user_choices
from ecf_app.widgets.playlists import show_playlists
from ecf_app.widgets.recommendations import Question, show_recommendations
from ecf_app.widgets.rules import FILTERS, MORE_RULES, filter_controls, repeats_toggle, rule_controls
from ecf_app.widgets.steering import taste_controls
from ecf_app.widgets.tables import download
from ecf_app.widgets.views import pick_view
from ecf_core import Steering
from ecf_core.model import example_histories, make_query

VIEWS = ["Before and after", "Why", "Playlists"]
STEERING = ("steer", *FILTERS, *MORE_RULES)


def set_titles(titles: list[str]) -> None:
    """A title that is removed is no longer ignored either."""
    address = url.newest()
    removed = set(address.get("like", [])) - set(titles)
    url.put(like=titles, drop=[item for item in address.get("drop", []) if item not in removed])


def show_examples() -> None:
    st.write("Or start from an example:")
    for name, items in example_histories(run.model).items():
        titles = " · ".join(run.model.titles[run.data.items.get_indexer(items)])
        label = f"**{escape.markdown(name)}:** {escape.markdown(titles)}"
        st.button(label, on_click=url.put, kwargs={"like": items}, wrap=True)


def show_list(title: str, table: pd.DataFrame, notes: list[str]) -> None:
    st.subheader(title, anchor=False)
    if table.empty:
        st.info("No item is left. Loosen the rules.")
        return
    rows = zip(table["title"], notes, table["reason"], strict=True)
    text.show(text.numbered(text.strong(name, note) + text.faint(reason) for name, note, reason in rows))
    download(table, f"{title.lower()}-list")


def show_before_and_after(question: Question, is_steered: bool) -> None:
    original = question._replace(steering=Steering(repeats=question.steering.repeats)).recommend()
    steered = question.recommend() if is_steered else original
    ranks = dict(zip(original["item"], original["rank"], strict=True))
    with st.container(horizontal=True, wrap=False, key="side-by-side" if is_steered else "one-list"):
        with st.container(key="original"):
            gone = ["" if item in set(steered["item"]) else "gone" for item in ranks]
            show_list("Original", original, gone)
        if is_steered:
            with st.container(key="steered"):
                show_list(
                    "Steered", steered, [move(ranks.get(row.item), row.rank) for row in steered.itertuples()]
                )
    if not is_steered:
        st.caption("Turn a taste up or off, or set a rule, and the new list appears beside this one.")


def move(before: int | None, now: int) -> str:
    if before is None:
        return "new"
    return "" if before == now else f"{'up' if now < before else 'down'} {abs(before - now)}"


run = current_run()
text.page_title("Try it", "Pick a few titles and steer the result. Nothing here changes the run.")

with st.container(horizontal=True):
    label = "Today's basket" if url.get("user") else "Titles you like"
    history = item_choices(run).pick_many(label, "like", placeholder="Type a title", on_change=set_titles)
    with st.container(width=250):
        user = user_choices(run).pick_one(
            "On top of the past of", "user", clears=["drop"], placeholder="Nobody"
        )
if not (user or history):
    show_examples()
    st.stop()

query = make_query(run.model, user, history or None)
with st.expander("Steer: turn a taste up or down, or filter", expanded=True):
    rules = {"clusters": taste_controls(run, query), **filter_controls(run, query)}
    in_use = st.session_state.setdefault("rules opened", False) or any(map(url.get, MORE_RULES))
    st.session_state["rules opened"] = in_use  # or removing the last rule would fold the rules away
    with st.expander("More rules: boosts, limits and ranges", expanded=in_use, type="compact"):
        rules |= rule_controls(run)
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    view = pick_view(VIEWS)
    repeats = repeats_toggle()
    untouched = not any(map(url.get, STEERING))
    st.button("Reset steering", on_click=url.put, kwargs=dict.fromkeys(STEERING), disabled=untouched)

question = Question(run, user, history or None, Steering(twins=True, repeats=repeats, **rules))
if view == "Why":
    show_recommendations(question)
elif view == "Playlists":
    show_playlists(run, run.playlists(user, history=question.history, steering=question.steering))
else:
    show_before_and_after(question, any(rules.values()))
