"""The open run in a few lines: what it was made from, how it was tested, and how it did."""

import re

import streamlit as st

from ecf_app import escape
from ecf_app.sidebar.run_picker import origin
from ecf_app.widgets.text import on_page
from ecf_core import Run
from ecf_core.evaluation import shortfall
from ecf_core.store import SavedRuns

RIVALS = {"popularity": "the most liked items", "recent_popularity": "those most liked lately"}


def show_summary(run: Run, saved: SavedRuns, name: str) -> None:
    manifest = saved.runs[name]
    with st.container(gap="xsmall", key="run-summary"):
        st.caption(escape.markdown(origin(saved, name)))
        st.caption(re.sub(r"(?<=\d) ", "\N{NO-BREAK SPACE}", run.data.summary))
        test = manifest.test or ("Tested on held-out likes." if manifest.metrics else "It was not tested.")
        if warning := shortfall(manifest.metrics):
            st.error(escape.markdown(warning), icon=":material/warning:")
        st.caption(escape.markdown(test) + _hit_rates(manifest.metrics))
        for notice in manifest.notices:
            if notice != warning:
                st.caption(on_page(notice))


def _hit_rates(metrics: dict[str, dict[str, float]]) -> str:
    if not metrics:
        return ""
    rates = {model: figures["hit_rate@10"] for model, figures in metrics.items()}
    rivals = " and ".join(
        f"{rates[model]:.0%} for {words}" for model, words in RIVALS.items() if model in rates
    )
    return f" For **{rates['ecf']:.0%}** of the users, the top 10 held one of them, against {rivals}."
