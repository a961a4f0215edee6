"""The job that is running or has just ended. Its state is on disk, so every tab shows the same."""

import pandas as pd
import streamlit as st

from ecf_app import escape
from ecf_app.figures.curves import loss_curve
from ecf_app.session import run_name
from ecf_app.sidebar.run_picker import switch_run
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.jobs import is_busy, progress_bar
from ecf_app.widgets.links import link
from ecf_app.widgets.text import on_page
from ecf_core.evaluation import HEADLINE, MODEL_TITLES
from ecf_core.jobs import Job, SuggestTags, Sweep, Train, Update, cancel_job, current_job, dismiss_job
from ecf_core.store import Manifest, saved_runs

COMPARED = {"ndcg@10": "NDCG@10", "recall@20": "Recall@20", "hit_rate@10": "Hit rate@10"}


def show_job() -> None:
    seen = _state(current_job())

    @st.fragment(run_every=1 if is_busy() else 3)
    def watch() -> None:
        job = current_job()
        if _state(job) != seen:
            st.rerun()  # the list of runs, and what a page offers, change with the job
        if job:
            with st.container(border=True, key="job"):
                _show_running(job) if job.status == "running" else _show_ended(job)

    watch()


def _state(job: Job | None) -> tuple[int, str] | None:
    return (job.pid, job.status) if job else None


def _show_running(job: Job) -> None:
    st.write(f"**{escape.markdown(job.task.title)}**")
    progress_bar(job)
    if len(job.curve) > 1:
        show_chart(loss_curve(job.curve), "The training loss by epoch")
    st.button("Cancel", on_click=cancel_job)


def _show_ended(job: Job) -> None:
    st.write(f"**{escape.markdown(job.task.title)}: {job.status}**")
    if job.status == "failed":
        st.error(on_page(job.result))
    elif job.status == "done" and isinstance(job.task, Train | Update):
        _show_new_run(job.result, job.task)
    elif job.status == "done" and isinstance(job.task, SuggestTags):
        link("missing_tags", "See the suggestions", "sell", run=job.task.run)
    elif job.status == "done":
        view = "Sweeps" if isinstance(job.task, Sweep) else "Accuracy"
        link("compare", "See the results", "bar_chart", results=job.result, view=view)
    elif job.result:
        st.write(escape.markdown(job.result))
    st.button("Dismiss", type="tertiary", on_click=dismiss_job)


def _show_new_run(name: str, task: Train | Update) -> None:
    runs = saved_runs().runs
    if name not in runs:
        return
    new, old = runs[name], runs.get(task.before or "")
    if isinstance(task, Update):  # it is the earlier run that the new data tests
        st.caption(escape.markdown(new.test))
        _show_accuracy({task.run: new.metrics.get("ecf", {}), **_best_rival(new)})
    elif old and new.same_test_as(old):
        _show_accuracy({name: new.metrics["ecf"], str(task.before): old.metrics["ecf"]})
    elif new.metrics:
        _show_accuracy({name: new.metrics["ecf"], **_best_rival(new)})
        if old:
            st.caption(escape.markdown(f"{task.before} had another test, so its figures would not compare."))
    if name != run_name() and st.button(f"Open {escape.markdown(name)}", type="primary"):
        switch_run(name)
        st.rerun()
    if isinstance(task, Update):
        link("trends", "See what changed", "trending_up", run=name)


def _best_rival(run: Manifest) -> dict[str, dict[str, float]]:
    rivals = sorted(run.metrics.keys() - {"ecf"}, key=lambda model: run.metrics[model][HEADLINE])
    return {MODEL_TITLES[model]: run.metrics[model] for model in rivals[-1:]}


def _show_accuracy(columns: dict[str, dict[str, float]]) -> None:
    if all(columns.values()):
        table = pd.DataFrame(columns).loc[list(COMPARED)].rename(index=COMPARED, columns=escape.markdown)
        st.table(table.map("{:.3f}".format), border=False)
