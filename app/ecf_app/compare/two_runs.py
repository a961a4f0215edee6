"""The open run beside another."""

import streamlit as st
from streamlit.column_config import NumberColumn, TextColumn

from ecf_app import escape, session, url
from ecf_app.compare.metrics import METRICS, name_of
from ecf_app.figures.comparisons import similarity_histogram
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.tables import show_table
from ecf_core.experiments.two_runs import PERSISTS_FROM, differing_settings, paired_accuracy, persistence
from ecf_core.run import Run
from ecf_core.store.artifacts import artifacts_folder, shelf


def show_two_runs() -> None:
    run, runs = session.run_if_any(), shelf().runs
    others = [name for name in runs if name != session.run_name()]
    if not (run and others):
        st.info("This needs two runs. Train another under **Retrain** in the sidebar.")
        return
    others.sort(key=lambda name: runs[name].fingerprint != run.manifest.fingerprint)
    name = url.choice("other", others)
    st.selectbox("Compare this run with", others, width=260, **url.tied("other", name))
    other = session.open_run(artifacts_folder() / name, runs[name].created)
    with st.grid(2, min_column_width=400, gap="medium"):
        with st.container():
            _show_settings(run, other)
        with st.container():
            _show_accuracy(run, other)
    _show_persistence(run, other)


def _show_settings(run: Run, other: Run) -> None:
    st.subheader("Settings that differ", anchor=False)
    if run.manifest.fingerprint != other.manifest.fingerprint:
        st.caption(escape.markdown(f"The data differs. The other run has {other.data.summary}."))
    if len(table := differing_settings(run.settings, other.settings)):
        show_table(table, "settings", {"setting": "Setting", "first": "This run", "second": "The other"})
    else:
        st.write("None.")


def _show_accuracy(run: Run, other: Run) -> None:
    st.subheader("Accuracy", anchor=False)
    if (table := paired_accuracy(run, other)) is None:
        st.info("They were not tested on the same held-out likes, so their figures would not compare.")
        return
    table = table[table["metric"].isin(METRICS)]
    columns = {
        "metric": "Metric",
        "first": NumberColumn("This run", format="%.3f"),
        "second": NumberColumn("The other", format="%.3f"),
        "difference": NumberColumn("Gap", format="%+.3f", help="The other minus this run."),
        "margin": NumberColumn("95% ±", format="%.3f", help="A smaller gap than this could be luck."),
    }
    show_table(table.assign(metric=table["metric"].map(name_of)), "paired-accuracy", columns)


def _show_persistence(run: Run, other: Run) -> None:
    st.subheader("Clusters that persist", anchor=False)
    table = persistence(run, other)
    if not table["similarity"].any():
        st.info("The two runs have no items in common.")
        return
    st.write(
        f"**{table['persists'].sum():,}** of this run's {len(table):,} clusters have a match in the other, "
        f"with a cosine of {PERSISTS_FROM} or more between their members' weights."
    )
    show_chart(similarity_histogram(table["similarity"], PERSISTS_FROM), "Clusters by their closest match")
    columns = {
        "similarity": NumberColumn("Cosine", format="%.2f", width=60),
        "name": TextColumn("In this run", width=195),
        "match_name": TextColumn("Closest in the other", width=195),
    }
    show_table(table, "persistence", columns, opens="cluster")
