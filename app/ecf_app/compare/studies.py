"""Choose whose results to show. One study is one split of one data set, so rankings never mix."""

import streamlit as st

from ecf_app import escape, url
from ecf_app.widgets import text
from ecf_core.experiments.study import Study
from ecf_core.experiments.study_files import own_folder, read_study, study_files


def pick_study() -> Study | None:
    studies, labels = {}, {}
    for path in study_files():
        with text.errors_shown():
            origin = "yours" if path.parent == own_folder() else "shipped"
            study = studies[f"{origin}-{path.stem}"] = read_study(path)
            labels[f"{origin}-{path.stem}"] = f"{study.dataset} ({origin}, {study.key[:4]})"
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
            help="Each is one split of one data set. Figures from two of them cannot be ranked together.",
            **url.tied("results", chosen),
        )
        st.caption(escape.markdown(f"{study.summary}; split {study.split}"))
    return study


def show_commands(study: Study) -> None:
    with st.expander("The commands that remake these results", type="compact"):
        # Code is shown as it is, never as Markdown.
        st.code("\n".join(plan.command for plan in study.plans), language=None, wrap_lines=True)
