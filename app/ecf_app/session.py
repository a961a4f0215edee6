"""The run that this tab has open."""

from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from threading import Thread
from typing import TypeVar

import streamlit as st

from ecf_core import Run, load
from ecf_core.model import has_trends
from ecf_core.store import read_names

RUNS_IN_MEMORY = 3
T = TypeVar("T")


class NoRunError(Exception):
    """There is no run to show."""


@st.cache_resource(max_entries=RUNS_IN_MEMORY, show_spinner="Opening the run…")
def _cached_run(folder: Path, created: datetime) -> Run:
    """`created` tells a run from a later one of the same name."""
    return load(folder)


def open_run(folder: Path, created: datetime) -> Run:
    run = _cached_run(folder, created)
    run.model.given_names = read_names(folder)
    return run


def kept_with_the_run(build: Callable[[Run], T]) -> Callable[[Run], T]:
    """Works something out once for each run. It must not depend on given names, which change."""
    identity = {Run: lambda run: (run.folder, run.manifest.created)}
    return st.cache_resource(max_entries=RUNS_IN_MEMORY, show_spinner=False, hash_funcs=identity)(build)  # type: ignore[arg-type]


@kept_with_the_run
def warm_up(run: Run) -> None:
    """While the first page is being read, builds what the run would otherwise work out on a later click."""

    def ask() -> None:
        run.clusters(run.data.titles[0][:100])
        run.listing(user := run.data.users[0])
        run.explain(user, run.data.items[0]).graph()
        _ = (
            run.model.columns.numeric,
            run.model.user_totals,
            run.model.mean_user_weights,
            has_trends(run.model),
        )

    Thread(target=ask, daemon=True).start()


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
