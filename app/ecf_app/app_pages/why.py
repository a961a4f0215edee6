"""A user's recommendations, and the arithmetic behind any item's score."""

import random

import streamlit as st

from ecf_app import escape, url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.explanation import show_explanation, show_lacking
from ecf_app.widgets.links import link
from ecf_app.widgets.pickers import item_choices, user_choices
from ecf_app.widgets.playlists import show_playlists
from ecf_app.widgets.profile import show_profile
from ecf_app.widgets.recommendations import show_recommendations
from ecf_app.widgets.tables import show_table
from ecf_core.model.browse import liked_items
from ecf_core.model.examples import example_users

VIEWS = ["Recommendations", "History and tastes", "Playlists", "Why not…?"]

run = current_run()
text.page_title("Why this recommendation?", "The reasons shown are the arithmetic that made the score.")

examples = example_users(run.model)
with st.container(horizontal=True, vertical_alignment="bottom"):
    with st.container(width=230):
        first = next(iter(examples.values()), run.data.users[0])
        user = user_choices(run).pick_one("User", "user", first, clears=["item"]) or first
    for tag, example in examples.items():
        st.button(f"{escape.markdown(tag)} fan", on_click=url.put, kwargs={"user": example, "item": None})
    st.button(
        "Random",
        icon=":material/casino:",
        on_click=lambda: url.put(user=random.choice(run.data.users), item=None),
    )

history = liked_items(run.model, run.data.user_number(user))
best_known = " · ".join(history["title"][:4]) or "none"
text.show(text.faint(f"Likes {text.counted(len(history), 'item')}, among them: {best_known}"))
view = url.choice("view", VIEWS)
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
    st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **url.tied("view", view))
    link("try_it", "Steer this list", "tune", user=user)

if view == "Recommendations":
    show_recommendations(run.recommend(user), lambda item: run.explain(user, item))
elif view == "History and tastes":
    show_profile(run, user)
    st.subheader("Liked", anchor=False)
    show_table(history, "history", {"title": "Title", "tags": "Tags"}, opens="item")
elif view == "Playlists":
    show_playlists(run.playlists(user))
elif item := item_choices(run).pick_one("Why not this one?", "item", placeholder="Type any title"):
    explanation = run.explain(user, item)
    standing = explanation.left_out or f"ranked {explanation.rank:,} of {len(run.data.items):,}"
    text.show(
        text.strong(explanation.title, standing), text.line(explanation.sentence if explanation.score else "")
    )
    show_lacking(explanation)
    show_explanation(explanation)
else:
    st.info("Pick any item to see where it ranks for this user, and which of its clusters they lack.")
