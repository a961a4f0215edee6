"""Choose the run, and open it."""

import numpy as np
import pandas as pd
import streamlit as st

from ecf_app import escape, session, url
from ecf_app.sidebar.switching import LOST, carried
from ecf_app.widgets import text
from ecf_app.widgets.pickers import Choices
from ecf_core import EcfError, Run
from ecf_core.errors import one_line
from ecf_core.store import SavedRuns, artifacts_folder


def switch_run(name: str | None) -> None:
    """The view follows once that run is open."""
    url.put(run=name)
    st.session_state["switching"] = True


def pick_run(saved: SavedRuns) -> None:
    """Opens the run that is asked for or, if it cannot be opened, says why and takes the newest that can."""
    wanted, before = url.get("run") or session.run_name(), session.run_if_any()
    session.set_run(None)
    faults = dict(saved.faults)
    if wanted and wanted not in saved.runs and wanted not in faults:
        faults[wanted] = f"There is no run called {wanted[:80]!r}."
    for name in sorted(saved.runs, key=lambda name: name != wanted):
        try:
            session.set_run(session.open_run(artifacts_folder() / name, saved.runs[name].created))
            break
        except (EcfError, MemoryError) as error:
            faults[name] = one_line(error)
    run, opened = session.run_if_any(), session.run_name()
    if run and opened:
        if wanted and wanted != opened:
            switch_run(opened)
        elif url.get("run") != opened:
            url.put(run=opened)
        _follow(before, run, opened)
        _choices(saved).show_box("Run", "run", [opened], lambda picked: switch_run(picked[0]))
    with st.container(gap="xsmall"):
        for fault in faults.values():
            st.warning(text.on_page(fault))


def origin(saved: SavedRuns, name: str) -> str:
    """A run's date, data and parent, and what differs."""
    run = saved.runs[name]
    facts = [f"{run.created.astimezone():%d %b %Y, %H:%M}".lstrip("0"), f"data: {run.dataset}"]
    if run.parent and (parent := saved.parent_of(name) or run.parent.name):
        facts.append(f"{'updated' if run.parent.updated else 'retrained'} from {parent}")
    return " · ".join([*facts, *saved.differences(name)])


def _choices(saved: SavedRuns) -> Choices:
    names = pd.Index(list(saved.runs))
    newest_first = -np.arange(len(names))
    return Choices("run", names, names, newest_first, lambda at: f"{names[at]}\n{origin(saved, names[at])}")


def _follow(before: Run | None, run: Run, name: str) -> None:
    """Moves this page's view to the open run after a switch, and the other pages' after any change of run."""
    if st.session_state.pop("switching", False):
        address = url.everything()
        url.replace(kept := carried(address, before, run))
        if set(address) - set(kept) - set(LOST):
            st.toast(escape.markdown(f"Part of this view has no match in {name}, and was left out."))

    def moved(address: url.Address) -> url.Address:
        return address if address.get("run") == [name] else carried(address, before, run) | {"run": [name]}

    url.change_remembered(moved)
