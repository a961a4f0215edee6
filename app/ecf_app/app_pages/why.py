"""A user's recommendations, and the arithmetic behind any item's score."""

import random

import streamlit as st

from ecf_app import escape, url
from ecf_app.session import current_run, kept_with_the_run
from ecf_app.widgets import text
from ecf_app.widgets.explanation import show_explanation, show_lacking
from ecf_app.widgets.links import link
from ecf_app.widgets.pickers import item_choices, user_choices
from ecf_app.widgets.pictures import pictures_switch, with_pictures
from ecf_app.widgets.playlists import show_playlists
from ecf_app.widgets.profile import show_profile
from ecf_app.widgets.recommendations import Question, show_recommendations
from ecf_app.widgets.rules import repeats_toggle
from ecf_app.widgets.tables import show_table
from ecf_app.widgets.views import pick_view
from ecf_core import Run, Steering
from ecf_core.model import example_users, liked_items

VIEWS = ["Recommendations", "History and tastes", "Playlists", "Why not…?"]


@kept_with_the_run
def examples_of(run: Run) -> dict[str, str]:
    return example_users(run.model, 3)


def pick_user() -> str:
    choices, examples = user_choices(run), examples_of(run)
    first = next(iter(examples.values()), choices.first)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        with st.container(width=230):
            user = choices.pick_one("User", "user", first, clears=["item"]) or first
        for taste, example in examples.items():
            st.button(
                f"{escape.markdown(taste)} fan", on_click=url.put, kwargs={"user": example, "item": None}
            )
        st.button(
            "Random",
            icon=":material/casino:",
            on_click=lambda: url.put(user=random.choice(run.data.users), item=None),
        )
    return user


def show_why_not(question: Question) -> None:
    if not (item := item_choices(run).pick_one("Why not this one?", "item", placeholder="Type any title")):
        st.info("Pick any item to see where it ranks for this user, and which of its clusters they lack.")
        return
    explanation = question.explain(item)
    standing = explanation.left_out or f"ranked {explanation.rank:,} of {len(run.data.items):,}"
    verdict = "It is in the top 10. " if explanation.listed else ""
    text.show(text.strong(explanation.title, standing), text.line(verdict + explanation.sentence))
    if not (explanation.listed or explanation.left_out):
        show_lacking(explanation)
    if explanation.score:
        show_explanation(explanation)


run = current_run()
text.page_title("Why this recommendation?", "The reasons shown are the arithmetic that made the score.")
user = pick_user()
history = liked_items(run.model, run.data.user_number(user))
text.show(
    text.faint(f"Likes {text.counted(len(history), 'item')}, among them: {' · '.join(history['title'][:4])}")
)
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    view = pick_view(VIEWS)
    repeats = len(run.data.events.users) > run.data.likes.nnz and repeats_toggle()
    link("try_it", "Steer this list", "tune", user=user, repeats=repeats or None)

question = Question(run, user, None, Steering(repeats=repeats))
if view == "Recommendations":
    show_recommendations(question)
elif view == "History and tastes":
    show_profile(run, user)
    st.subheader("Liked", anchor=False)
    pictures_switch()
    table, columns = with_pictures(
        history, {"title": "Title"} | ({"tags": "Tags"} if len(run.data.tags) else {})
    )
    show_table(table, "history", columns, opens="item")
elif view == "Playlists":
    show_playlists(run, run.playlists(user, steering=question.steering))
else:
    show_why_not(question)
