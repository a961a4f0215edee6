"""Choose the run."""

import re

import streamlit as st

from ecf_app import escape, session, url
from ecf_app.sidebar.switching import LOST, carried
from ecf_app.widgets import text
from ecf_core.run import Run
from ecf_core.store.artifacts import artifacts_folder, shelf


def switch_run(name: str) -> None:
    """The view follows once that run is open."""
    url.put(run=name)
    st.session_state["switching"] = True


def pick_run() -> None:
    text.show(text.strong("ECF Explorer"))
    runs, faults = shelf()
    wanted = url.get("run") or session.run_name()
    if wanted and wanted not in runs and wanted not in faults:
        st.warning(escape.markdown(f"There is no run called {wanted[:80]!r}."))
    for fault in faults.values():
        st.warning(escape.markdown(fault))
    before = session.run_if_any()
    session.set_run(None)
    if not runs:
        return
    name = wanted if wanted in runs else next(iter(runs))
    if wanted != name and wanted:
        switch_run(name)
    elif url.get("run") != name:
        url.put(run=name)
    st.selectbox(
        "Run", list(runs), help="A run is one trained model.", **url.showing("run", name, switch_run)
    )
    manifest = runs[name]
    with text.errors_shown():
        run = session.open_run(artifacts_folder() / name, manifest.created)
        session.set_run(run)
        _follow(before, run, name)
        st.caption(re.sub(r"(?<=\d) ", "\N{NO-BREAK SPACE}", run.data.summary))
    if manifest.metrics:
        ours, popular = (manifest.metrics[model]["hit_rate@10"] for model in ("ecf", "popularity"))
        st.caption(
            f"For **{ours:.0%}** of users, the top 10 has a like that was hidden from training. "
            f"Popular items manage {popular:.0%}."
        )
    for notice in manifest.notices:
        st.caption(escape.markdown(notice))


def _follow(before: Run | None, run: Run, name: str) -> None:
    """Moves this page's view to the open run after a switch, and the other pages' after any change of run."""
    if st.session_state.pop("switching", False):
        address = url.everything()
        url.replace(kept := carried(address, before, run))
        if set(address) - set(kept) - set(LOST):
            st.toast(escape.markdown(f"Part of this view has no match in {name}, and was left out."))
    url.change_remembered(
        lambda address: (
            address if address.get("run") == [name] else carried(address, before, run) | {"run": [name]}
        )
    )
