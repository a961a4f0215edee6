"""Start a job, and show how far it is."""

import streamlit as st

from ecf_app import escape
from ecf_app.widgets.text import errors_shown
from ecf_core.jobs import Job, Task, current_job, start_job


def begin(task: Task) -> None:
    with errors_shown():
        start_job(task)


def is_busy() -> bool:
    return bool((job := current_job()) and job.status == "running")


@st.fragment(run_every=1)
def show_progress() -> None:
    """The bar alone, for a page that is waiting for the job."""
    if job := current_job():
        progress_bar(job)


def progress_bar(job: Job) -> None:
    left = job.seconds_left
    wait = (
        ""
        if left is None
        else f", about {left:.0f} s left"
        if left < 100
        else f", about {left / 60:.0f} min left"
    )
    st.progress(min(job.done / job.total, 1.0) if job.total else 0.0, escape.markdown(job.stage + wait))
