"""What the forms that make a new run share."""

import streamlit as st

from ecf_core import EcfError
from ecf_core.jobs import Train, Update, start_job
from ecf_core.store import run_folder


def form_key(kind: str, name: str) -> str:
    """For a widget that is emptied once a task of this kind has started."""
    return f"{kind}-{name}-{st.session_state.get(f'{kind} tasks', 0)}"


def name_box(kind: str, label: str) -> str | None:
    return st.text_input(label, key=form_key(kind, "name"), placeholder="Automatic").strip() or None


def start_new_run(task: Train | Update) -> None:
    if task.name and run_folder(task.name).exists():
        raise EcfError(f"{task.name!r} is taken. Choose another name, or leave the box empty.")
    start_job(task)
    st.session_state[f"{task.kind} tasks"] = st.session_state.get(f"{task.kind} tasks", 0) + 1
    st.rerun()
