"""The form that starts a comparison or a sweep."""

from typing import Any

import streamlit as st

from ecf_app import session
from ecf_app.compare.sweeps import setting_title
from ecf_app.sidebar.retrain import OWN_DATA
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.text import errors_shown
from ecf_core.data.named import DATASETS
from ecf_core.experiments.plan import MODELS, MOST_SEEDS, QUICK_MODELS, READY_SWEEPS, sweepable
from ecf_core.jobs.runner import start_job
from ecf_core.jobs.tasks import Compare, Source, Sweep
from ecf_core.settings import Settings, as_typed

OWN_GRID = "Your own grid"


def show_measure() -> None:
    run_name = session.run_name()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kind = st.segmented_control("What to vary", ["Models", "Settings"], default="Models", required=True)
        dataset = st.selectbox("Data", [OWN_DATA] * bool(run_name) + list(DATASETS), width=200)
        seeds = st.number_input("Seeds", 1, MOST_SEEDS, width=130, help="How often to train everything.")
    source = Source(run=run_name) if dataset == OWN_DATA else Source(dataset=dataset)
    task: Compare | Sweep
    if kind == "Models":
        models = st.multiselect("Models", list(MODELS), QUICK_MODELS, format_func=MODELS.__getitem__)
        task = Compare(source=source, seeds=seeds, models=models)
    else:
        task = Sweep(source=source, seeds=seeds, **_sweep_inputs())
    with errors_shown():
        st.code(task.plan.command, language=None, wrap_lines=True)
        if st.button("Start", type="primary", disabled=is_busy()):
            start_job(task)
            st.rerun()
    st.caption(
        "Results are saved as they finish, and starting the same job again resumes it. "
        "On a million likes, the paper's recipe and the neural baselines take many minutes each."
    )


def _sweep_inputs() -> dict[str, Any]:
    with st.container(horizontal=True):
        recipe = st.selectbox("Recipe to sweep", list(READY_SWEEPS), width=150)
        ready = {" × ".join(map(setting_title, grid)): grid for grid in READY_SWEEPS[recipe].values()}
        start = ready.get(st.selectbox("Grid", [*ready, OWN_GRID], width=360), {})
    names = list(start) or st.multiselect("Settings to vary", sweepable(recipe), format_func=setting_title)
    grid, usual = {}, Settings(recipe=recipe)
    with st.container(horizontal=True):
        for name in names:
            typed = st.text_input(
                setting_title(name),
                ", ".join(map(str, start.get(name, [as_typed(getattr(usual, name))]))),
                help=f"{Settings.model_fields[name].description} Put commas between the values.",
                width=260,
            )
            grid[name] = typed.replace(",", " ").split()
    return {"recipe": recipe, "grid": grid}
