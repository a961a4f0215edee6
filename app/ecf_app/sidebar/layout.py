"""The sidebar, from top to bottom."""

import streamlit as st

from ecf_app import escape, session
from ecf_app.sidebar.add_data import show_add_data
from ecf_app.sidebar.job_status import show_job
from ecf_app.sidebar.manage_runs import show_manage
from ecf_app.sidebar.retrain import show_retrain
from ecf_app.sidebar.run_picker import pick_run
from ecf_app.sidebar.run_summary import show_summary
from ecf_app.widgets import text
from ecf_core.store import SavedRuns


def show_sidebar(saved: SavedRuns) -> None:
    text.show(text.strong("ECF Explorer"))
    # One container, so that the forms below keep their places, and stay open, whatever it holds.
    with st.container():
        pick_run(saved)
        if (run := session.run_if_any()) and (name := session.run_name()):
            show_summary(run, saved, name)
    show_job()
    with st.container(gap="xsmall"):
        show_retrain()
        if name := session.run_name():
            show_add_data(name)
        show_manage(saved)
    if news := st.session_state.pop("news", None):
        st.toast(escape.markdown(news))
