"""Review the tags that items probably lack."""

import streamlit as st

from ecf_app import url
from ecf_app.session import current_run, run_name
from ecf_app.widgets import text
from ecf_app.widgets.jobs import begin, is_busy, show_progress
from ecf_app.widgets.pickers import item_choices, tag_choices
from ecf_app.widgets.tag_review import show_decisions, show_suggestions, show_trial
from ecf_core.jobs.tasks import SuggestTags
from ecf_core.tags.suggestions import open_suggestions

LEVELS = list(range(0, 100, 5))
USUAL_LEVEL = 30
VIEWS = ["Suggestions", "Decisions"]

run = current_run()
text.page_title(
    "Missing tags", "Tags that an item lacks, although the items around it have them. You decide."
)

decided = run.tag_decisions.table()
view = url.choice("view", VIEWS)
with st.container(horizontal=True, vertical_alignment="center"):
    st.segmented_control("View", VIEWS, required=True, label_visibility="collapsed", **url.tied("view", view))
    accepted = int((decided["decision"] == "accepted").sum())
    st.caption(f"{accepted:,} accepted, {len(decided) - accepted:,} rejected")
    if st.button("Undo", icon=":material/undo:", disabled=not run.tag_decisions.can_undo()):
        run.tag_decisions.undo()
        st.rerun()

if view == "Decisions":
    show_decisions(run, decided)
    st.stop()

if not (suggestions := run.ready_suggestions()):
    st.write(
        "First the suggestions are put to a test: some known tags are hidden, a small model is trained "
        "without them, and it has to find them again. This is done once for each run."
    )
    if is_busy():
        show_progress()
    else:
        st.button(
            "Find missing tags", type="primary", on_click=begin, args=[SuggestTags(run=run_name() or "")]
        )
    st.stop()

least = url.choice("least", [USUAL_LEVEL, *LEVELS])
with st.grid(3, min_column_width=140):
    st.select_slider(
        "Lowest confidence", LEVELS, format_func="{}%".format, **url.tied("least", least, ["page"])
    )
    tag = tag_choices(run).pick_one("Tag", "tag", clears=["page"], placeholder="Any")
    item = item_choices(run).pick_one("Item", "item", clears=["page"], placeholder="Any")
show_trial(suggestions.trial.iloc[LEVELS.index(least)])
show_suggestions(run, open_suggestions(run.data, suggestions, decided, item, tag, least / 100))
