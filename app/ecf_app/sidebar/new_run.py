"""What the forms that make a new run share."""

import streamlit as st

from ecf_core.errors import EcfError
from ecf_core.jobs.runner import start_job
from ecf_core.jobs.training import Train
from ecf_core.store.artifacts import run_folder


def form_key(name: str) -> str:
    """For a widget that is emptied once its job has started."""
    return f"{name}-{st.session_state.get('runs started', 0)}"


def name_box(form: str, label: str = "Name") -> str | None:
    about = "What to call the new run."
    return st.text_input(label, key=form_key(form), placeholder="Automatic", help=about).strip() or None


def start_new_run(task: Train) -> None:
    if task.name and run_folder(task.name).exists():
        raise EcfError(f"{task.name!r} is taken. Choose another name, or leave the box empty.")
    start_job(task)
    st.session_state["runs started"] = st.session_state.get("runs started", 0) + 1
    st.rerun()
