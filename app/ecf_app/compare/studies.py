"""Choose whose results to show. One study is one split of one data set, so rankings never mix."""

import streamlit as st

from ecf_app import escape, url
from ecf_app.widgets import text
from ecf_core.experiments import Study, read_study, study_files, study_id
from ecf_core.jobs import Sweep, current_job

AWAITED_JOB = "awaited_comparison"


def follow_finished_job() -> None:
    """When the job that this tab started is done, the page turns to its results."""
    job = current_job()
    if job and job.status == "done" and st.session_state.get(AWAITED_JOB) == job.pid:
        del st.session_state[AWAITED_JOB]
        view = "Sweeps" if isinstance(job.task, Sweep) else "Accuracy"
        url.put(results=job.result, view=view, sweep=None, metric=None)


def pick_study() -> Study | None:
    studies, labels = {}, {}
    for path in study_files():
        name = study_id(path)
        with text.errors_shown():
            study = studies[name] = read_study(path)
            # One data set may have several studies of your own, which the key tells apart.
            own = ", ".join(filter(None, ["yours", study.device, f"#{study.key[:4]}"]))
            labels[name] = f"{study.dataset} ({own if name.startswith('yours') else 'shipped'})"
    if not studies:
        st.info("Nothing has been measured yet. Start under **Measure**.")
        return None
    chosen = url.choice("results", list(studies))
    study = studies[chosen]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.selectbox(
            "Results",
            list(studies),
            format_func=labels.__getitem__,
            width=260,
            help="Each is one split of one data set, measured by one version on one device.",
            **url.tied("results", chosen, clears=["sweep"]),
        )
        st.caption(escape.markdown(f"{study.summary}. {study.test} {study.credit}"))
    return study


def show_commands(study: Study) -> None:
    with st.expander("The commands that remake these results", type="compact"):
        st.caption(escape.markdown(f"Measured by version {study.version}."))
        # Code is shown as it is, never as Markdown.
        st.code("\n".join(plan.command for plan in study.plans), language=None, wrap_lines=True)
