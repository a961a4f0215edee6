"""Rename or delete a run."""

import streamlit as st

from ecf_app import escape, session
from ecf_app.sidebar.run_picker import switch_run
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.text import errors_shown
from ecf_core.store import SavedRuns, delete_run, deletion_warning, rename_run


@st.fragment
def show_manage(saved: SavedRuns) -> None:
    """Damaged runs are on offer too, since deleting is the way to be rid of one."""
    names, open_name = [*saved.runs, *saved.faults], session.run_name()
    if not names:
        return
    with st.expander("Rename or delete", icon=":material/edit:"):
        name = st.selectbox("Which run", names, names.index(open_name) if open_name in names else 0)
        new_name = st.text_input("New name", key=f"new-name-{name}").strip()
        busy = is_busy()
        with st.container(horizontal=True):
            renames = st.button("Rename run", disabled=busy)
            deletes = st.button("Delete…", disabled=busy)
        if busy:
            st.caption("Wait for the job to end, as it may be using this run.")
        with errors_shown():
            if renames:
                rename_run(name, new_name)
                if name == open_name:
                    switch_run(new_name)
                _done(f"Renamed {name} to {new_name}.")
            if deletes:
                _confirm(name, deletion_warning(name), next((run for run in saved.runs if run != name), None))


@st.dialog("Delete this run?")
def _confirm(name: str, warning: str, next_run: str | None) -> None:
    st.write(escape.markdown(warning))
    st.caption("Your data files and your decisions on missing tags stay.")
    with st.container(horizontal=True):
        keeps, deletes = st.button("Keep it"), st.button("Delete for good", type="primary")
    if keeps:
        st.rerun()
    if deletes:
        with errors_shown():
            delete_run(name)
            if name == session.run_name():
                switch_run(next_run)
                if next_run is None:
                    session.set_run(None)
            _done(f"Deleted {name}.")


def _done(message: str) -> None:
    st.session_state["news"] = message
    st.rerun()
