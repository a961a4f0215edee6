"""Upload files, see what was understood, and train on them."""

import streamlit as st

from ecf_app.session import run_if_any, run_name
from ecf_app.widgets import text
from ecf_app.widgets.data_report import show_data_report
from ecf_app.widgets.jobs import begin, is_busy
from ecf_app.widgets.links import link
from ecf_app.widgets.tables import show_table
from ecf_app.widgets.upload import choose_columns, other_options, upload
from ecf_app.widgets.welcome import offer_public_data
from ecf_core.data.dataset import Dataset
from ecf_core.jobs.data_source import DataSource as Source
from ecf_core.jobs.runner import current_job
from ecf_core.jobs.training import Train
from ecf_core.tags.decisions import TagDecisions


@st.cache_resource(max_entries=1, show_spinner="Reading the files…")
def read(source_json: str) -> Dataset:
    return Source.model_validate_json(source_json).read()


def offer_training(source: Source, data: Dataset) -> None:
    job = current_job()
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        if job and job.status == "done" and isinstance(job.task, Train) and job.task.source == source:
            link("clusters", "Trained: see its clusters", "check_circle", run=job.result)
        accepted = int((TagDecisions(data).table()["decision"] == "accepted").sum())
        add = accepted and st.checkbox(f"Add the {text.counted(accepted, 'tag')} accepted earlier", True)
        task = Train(source=source, before=run_name(), accepted_tags=bool(add))
        st.button("Train on these files", type="primary", on_click=begin, args=[task], disabled=is_busy())


text.page_title(
    "Data", "Bring two files: who liked what, and the items with their tags. They stay on this computer."
)
with st.grid(2, min_column_width=300):
    interactions = upload("Interactions: a user and an item on each row", "`user,item,rating`")
    items = upload("Items: a title and tags for each", "`item,title,tags`")

if interactions and items:
    options = other_options()
    columns: dict[str, str | None] = {}
    with st.grid(2, min_column_width=380, gap="medium"):
        for path, is_items in ((interactions, False), (items, True)):
            with st.container(), text.errors_shown():
                columns |= choose_columns(path, is_items, options)
    source = Source(interactions=interactions, items=items, options=options | columns)
    with text.errors_shown():
        data = read(source.model_dump_json())
        with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
            st.subheader("What was understood", anchor=False, width="content")
            offer_training(source, data)
        show_data_report(data)
elif interactions or items:
    st.info(f"Now add the {'items' if interactions else 'interactions'} file.")
elif run := run_if_any():
    st.subheader("This run's data", anchor=False)
    show_data_report(run.data)
    if run.manifest.metrics:
        tested = text.counted(run.manifest.counts["tested_users"], "user")
        st.subheader(
            "Accuracy on held-out likes", anchor=False, help=f"The mean over {tested}; higher is better."
        )
        figure = {
            name: st.column_config.NumberColumn(label, format="%.3f")
            for name, label in (("ecf", "This run"), ("popularity", "Popular items"))
        }
        show_table(run.metrics, "accuracy", {"metric": "Metric", **figure})
else:
    offer_public_data()
