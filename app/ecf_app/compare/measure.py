"""The form that starts a comparison or a sweep."""

from typing import Any

import streamlit as st

from ecf_app import escape, session
from ecf_app.compare.studies import AWAITED_JOB
from ecf_app.compare.sweeps import setting_title
from ecf_app.widgets.jobs import is_busy, show_progress
from ecf_app.widgets.text import errors_shown
from ecf_core import Settings
from ecf_core.data import DATASETS
from ecf_core.experiments import MODELS, MOST_SEEDS, READY_SWEEPS, sweepable, usual_models
from ecf_core.jobs import Compare, DataSource, Sweep, start_job
from ecf_core.settings import as_typed

THIS_RUN = "This run's data"
OWN_GRID = "Your own grid"


def show_measure() -> None:
    run, run_name = session.run_if_any(), session.run_name()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = ["Models", "Settings"]
        kind = st.segmented_control("What to vary", kinds, default="Models", required=True, **_kept("kind"))
        dataset = st.selectbox("Data", [THIS_RUN] * bool(run) + list(DATASETS), width=200, **_kept("data"))
        about = "How often to train everything."
        seeds = st.number_input("Seeds", 1, MOST_SEEDS, width=130, help=about, **_kept("seeds"))
    source, base = DataSource(dataset=dataset), Settings()
    if run and dataset == THIS_RUN:
        source, base = DataSource(run=run_name), run.manifest.next_settings
        st.caption(escape.markdown(f"ECF {base.recipe} is measured with the settings of {run_name}."))
    task: Compare | Sweep
    if kind == "Models":
        look = {"format_func": MODELS.__getitem__, **_kept("models", base.recipe)}
        models = st.multiselect("Models", list(MODELS), usual_models(base.recipe), **look)
        task = Compare(source=source, seeds=seeds, models=models)
    else:
        task = Sweep(source=source, seeds=seeds, **_sweep_inputs(base))
        if not task.grid:
            st.info("Choose the settings to vary.")
            return
    with errors_shown():
        st.code(task.plan.command, language=None, wrap_lines=True)
        if st.button("Start", type="primary", disabled=is_busy()):
            st.session_state[AWAITED_JOB] = start_job(task).pid
            st.rerun()
    if is_busy():
        show_progress()
    st.caption(
        "Results are saved as they finish, and starting the same job again resumes it. "
        "On a million likes, the paper's recipe and the neural baselines take many minutes each."
    )


def _kept(*names: str) -> dict[str, Any]:
    return {"key": "-".join(["measure", *names]), "persist_state": "session"}


def _sweep_inputs(base: Settings) -> dict[str, Any]:
    with st.container(horizontal=True):
        recipes = sorted(READY_SWEEPS, key=base.recipe.__ne__)
        recipe = st.selectbox("Recipe to sweep", recipes, width=150, **_kept("recipe", base.recipe))
        ready = {" × ".join(map(setting_title, grid)): grid for grid in READY_SWEEPS[recipe].values()}
        chosen = st.selectbox("Grid", [*ready, OWN_GRID], width=360, **_kept("grid", recipe))
    start = ready.get(chosen, {})
    names = list(start) or st.multiselect(
        "Settings to vary", sweepable(recipe), format_func=setting_title, **_kept("varied", recipe)
    )
    grid, usual = {}, base if recipe == base.recipe else Settings(recipe=recipe)
    with st.container(horizontal=True):
        for name in names:
            typed = st.text_input(
                setting_title(name),
                ", ".join(map(str, start.get(name, [as_typed(getattr(usual, name))]))),
                help=f"{Settings.model_fields[name].description} Put commas between the values.",
                width=260,
                **_kept("values", recipe, chosen, name),
            )
            grid[name] = typed.replace(",", " ").split()
    return {"recipe": recipe, "grid": grid}
