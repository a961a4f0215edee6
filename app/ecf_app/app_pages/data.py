"""Upload one file or two, see what was understood, and train on them."""

from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from ecf_app.session import run_if_any, run_name
from ecf_app.widgets import reading_choices, text
from ecf_app.widgets.data_report import show_accuracy, show_data_report
from ecf_app.widgets.jobs import begin, is_busy
from ecf_app.widgets.links import link
from ecf_app.widgets.tag_editor import show_tag_editor, waiting_edits
from ecf_app.widgets.upload import lasting_upload
from ecf_app.widgets.welcome import offer_public_data
from ecf_core import Dataset, EcfError, Run
from ecf_core.data import Question, edits_in, is_among, with_tag_edits
from ecf_core.jobs import DataSource, Train, current_job
from ecf_core.tags import TagDecisions


@st.cache_resource(max_entries=1, show_spinner="Reading the files…")
def read(source_json: str) -> Dataset | EcfError:
    """A refusal is kept too: it may have taken as long to find."""
    try:
        return DataSource.model_validate_json(source_json).read()
    except EcfError as error:
        return error.with_traceback(None)


@st.cache_resource(max_entries=1, show_spinner=False, hash_funcs={Dataset: id})
def edited(data: Dataset, edits: dict[str, str | None]) -> tuple[Dataset, Dataset]:
    """Also holds on to `data`, so that no other takes its id."""
    return with_tag_edits(data, edits) if edits else data, data


def show_uploads(interactions: Path, items: Path | None) -> None:
    options: dict[str, Any] = {
        o: value for o, value in reading_choices.chosen().items() if value not in (None, "", [], {})
    }
    source = DataSource(interactions=interactions, items=items, options=options)
    data = read(source.model_dump_json())
    outcome = data.report if isinstance(data, Dataset) else data
    with st.grid(2 if items else 1, min_column_width=380, gap="medium"):
        for path, is_items in ((interactions, False), (items, True)):
            if path:
                with st.container():
                    reading_choices.show_file(path, is_items, bool(items), outcome)
    reading_choices.show_other_options()
    label = "Train on these files" if items else "Train on this file"
    if isinstance(data, EcfError):
        if not isinstance(data, Question):
            st.error(text.on_page(str(data)))
        st.button(label, type="primary", disabled=True, help="Settle the doubt above first.")
        return
    # Next month's export keeps the edits of the run that it follows.
    run = run_if_any()
    earlier = edits_in(run.data.report) if run and is_among(data.titles, run.data.titles).mean() > 0.5 else {}
    edits = earlier | waiting_edits("")
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.subheader("What was understood", anchor=False, width="content")
        review = TagDecisions(data).review()
        accepted = text.counted(review.accepted_count, "tag")
        add = review.accepted_count and st.checkbox(f"Add the {accepted} accepted earlier", True)
        source = source.model_copy(update={"options": options | ({"tag_edits": edits} if edits else {})})
        task = Train(source=source, before=run_name(), accepted_tags=bool(add))
        st.button(label, type="primary", on_click=begin, args=[task], disabled=is_busy())
    for remark in review.remarks():
        st.info(text.on_page(remark))
    show_with_tags(edited(data, edits)[0], "")


def show_run(run: Run, name: str) -> None:
    st.subheader("This run's data", anchor=False)
    data = edited(run.data, edits := waiting_edits(name))[0]
    show_with_tags(data, name)
    if edits_in(data.report) != edits_in(run.data.report):
        source = DataSource(run=name, options={"tag_edits": edits})
        task = Train(source=source, settings=run.manifest.next_settings, before=name)
        st.info("This run does not have these edits yet. A retrained one keeps them from then on.")
        st.button("Retrain with these edits", type="primary", on_click=begin, args=[task], disabled=is_busy())
    show_accuracy(run)


def start_afresh(is_items: bool) -> None:
    reading_choices.forget_choices(is_items)
    if not any(st.session_state["uploads"].values()):
        waiting_edits("").clear()


def show_with_tags(data: Dataset, subject: str) -> None:
    show_data_report(data)
    if len(data.label_tags.names) or edits_in(data.report):
        show_tag_editor(data, subject)


text.page_title(
    "Data",
    "Bring a file of who liked or bought what, and the items' titles and tags if they are in another. "
    "They stay on this computer.",
)
with st.grid(2, min_column_width=300):
    interactions = lasting_upload(
        "interactions",
        "Interactions: a user and an item on each row",
        "`user,item,rating`",
        partial(start_afresh, False),
    )
    items = lasting_upload(
        "items",
        "Items, if you have them: a title and tags for each",
        "`item,title,tags`",
        partial(start_afresh, True),
    )

job = current_job()
if (
    job
    and job.status == "done"
    and isinstance(job.task, Train)
    and job.task.source.interactions
    and not interactions
):
    link("clusters", "Trained: see its clusters", "check_circle", run=job.result)
if interactions:
    show_uploads(interactions, items)
elif items:
    st.info("Now add the interactions file.")
elif (run := run_if_any()) and (name := run_name()):
    show_run(run, name)
else:
    offer_public_data()
