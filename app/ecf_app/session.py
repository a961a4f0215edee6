"""The run that this tab has open."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import TypeVar

import streamlit as st

from ecf_core import Run, load
from ecf_core.store import read_names

RUNS_IN_MEMORY = 3
T = TypeVar("T")


class NoRunError(Exception):
    """There is no run to show."""


@st.cache_resource(max_entries=RUNS_IN_MEMORY, show_spinner="Opening the run…")
def _cached_run(folder: Path, created: datetime) -> Run:
    """`created` tells a run from a later one of the same name."""
    run = load(folder)
    Thread(target=_prepare_audiences, args=[run], daemon=True).start()
    return run


def _prepare_audiences(run: Run) -> None:
    """With a million users this takes a second or two, which nobody should spend waiting on a click."""
    _ = run.model.user_totals, run.model.mean_user_weights, run.data.popularity
    run.data.user_number(run.data.users[0])  # builds the index of ids


def open_run(folder: Path, created: datetime) -> Run:
    run = _cached_run(folder, created)
    run.model.given_names = read_names(folder)
    return run


def kept_with_the_run(build: Callable[[Run], T]) -> Callable[[Run], T]:
    """Works something out once for each run. It must not depend on given names, which change."""
    identity = {Run: lambda run: (run.folder, run.manifest.created)}
    return st.cache_resource(max_entries=RUNS_IN_MEMORY, show_spinner=False, hash_funcs=identity)(build)  # type: ignore[arg-type]


def set_run(run: Run | None) -> None:
    st.session_state["open_run"] = run


def run_if_any() -> Run | None:
    return st.session_state.get("open_run")


def current_run() -> Run:
    """For pages that need a run. Without one, the router shows the welcome in their place."""
    if (run := run_if_any()) is None:
        raise NoRunError
    return run


def run_name() -> str | None:
    return run.folder.name if (run := run_if_any()) and run.folder else None
