"""Review the tags that items probably lack."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.pickers import item_choices, tag_choices
from ecf_app.widgets.tag_decisions import current_review, show_counts, show_decisions, show_undo
from ecf_app.widgets.tag_review import offer_search, show_suggestions, show_trial
from ecf_app.widgets.views import pick_view
from ecf_core.tags import open_suggestions

LEVELS = list(range(0, 100, 5))
USUAL_LEVEL = 30
VIEWS = ["Suggestions", "Decisions"]

run = current_run()
text.page_title(
    "Missing tags", "Tags that an item lacks, although the items around it have them. You decide."
)

review = current_review(run)
with st.container(horizontal=True, vertical_alignment="center"):
    view = pick_view(VIEWS)
    show_counts(review)
show_undo(run, review)

if view == "Decisions":
    show_decisions(run, review)
    st.stop()

if not (suggestions := run.ready_suggestions()):
    offer_search(run)
    st.stop()

least = url.choice("least", [USUAL_LEVEL, *LEVELS])
with st.grid(3, min_column_width=140):
    st.select_slider(
        "Lowest confidence", LEVELS, format_func="{}%".format, **url.tied("least", least, ["page"])
    )
    tag = tag_choices(run).pick_one("Tag", "tag", clears=["page"], placeholder="Any")
    item = item_choices(run).pick_one("Item", "item", clears=["page"], placeholder="Any")
show_trial(suggestions.trial.iloc[LEVELS.index(least)], is_filtered=bool(tag or item))
show_suggestions(run, open_suggestions(suggestions, review, item, tag, least / 100))
