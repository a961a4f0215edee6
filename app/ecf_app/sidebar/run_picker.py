"""Choose the run."""

import re

import streamlit as st

from ecf_app import escape, session, url
from ecf_app.widgets import text
from ecf_core.store.artifacts import artifacts_folder, shelf


def switch_run(name: str) -> None:
    """Ids and cluster numbers belong to one run, so the rest of the address goes."""
    url.replace({"run": name})


def pick_run() -> None:
    text.show(text.strong("ECF Explorer"))
    runs, faults = shelf()
    wanted = url.get("run") or session.run_name()
    if wanted and wanted not in runs and wanted not in faults:
        st.warning(escape.markdown(f"There is no run called {wanted[:80]!r}."))
    for fault in faults.values():
        st.warning(escape.markdown(fault))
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
        st.caption(re.sub(r"(?<=\d) ", "\N{NO-BREAK SPACE}", run.data.summary))
    if manifest.metrics:
        ours, popular = (manifest.metrics[model]["hit_rate@10"] for model in ("ecf", "popularity"))
        st.caption(
            f"For **{ours:.0%}** of users, the top 10 has a like that was hidden from training. "
            f"Popular items manage {popular:.0%}."
        )
    for notice in manifest.notices:
        st.caption(escape.markdown(notice))
