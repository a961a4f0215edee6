"""The open run beside another."""

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn, TextColumn

from ecf_app import escape, session, url
from ecf_app.compare import findings
from ecf_app.compare.metrics import METRICS, name_of
from ecf_app.figures.comparisons import similarity_histogram
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.links import go_to
from ecf_app.widgets.tables import show_table
from ecf_core import Run
from ecf_core.evaluation import HEADLINE
from ecf_core.experiments import differing_settings, paired_accuracy, persistence
from ecf_core.model import SAME_CLUSTER_COSINE
from ecf_core.store import artifacts_folder, saved_runs


def show_two_runs() -> None:
    run, own, runs = session.run_if_any(), session.run_name(), saved_runs().runs
    others = [name for name in runs if name != own]
    if not (run and own and others):
        st.info("This needs two runs. Train another under **Retrain** in the sidebar.")
        return
    others.sort(key=lambda name: runs[name].fingerprint != run.manifest.fingerprint)
    name = url.choice("other", others)
    other = session.open_run(artifacts_folder() / name, runs[name].created)
    accuracy, clusters = paired_accuracy(run, other), persistence(run, other)
    findings.show(findings.two_runs(own, name, accuracy, clusters, HEADLINE))
    st.selectbox("Compare this run with", others, width=260, **url.tied("other", name))
    with st.grid(2, min_column_width=400, gap="medium"):
        with st.container():
            _show_settings(run, other, own, name)
        with st.container():
            _show_accuracy(accuracy, own, name)
    _show_persistence(clusters, own, name)


def _show_settings(run: Run, other: Run, own: str, name: str) -> None:
    st.subheader("Settings that differ", anchor=False)
    if run.manifest.fingerprint != other.manifest.fingerprint:
        st.caption(escape.markdown(f"The data differs: {name} has {other.data.summary}."))
    if len(table := differing_settings(run.settings, other.settings)):
        show_table(table, "settings", {"setting": "Setting", "first": own, "second": name}, rows=len(table))
    else:
        st.write("The settings are the same.")


def _show_accuracy(table: pd.DataFrame | None, own: str, name: str) -> None:
    st.subheader("Accuracy", anchor=False)
    if table is None:
        st.info("They were not tested on the same held-out likes, so their figures would not compare.")
        return
    table = table[table["metric"].isin(METRICS)]
    columns = {
        "metric": "Metric",
        "first": NumberColumn(own, format="%.3f"),
        "second": NumberColumn(name, format="%.3f"),
        "difference": NumberColumn("Gap", format="%+.3f", help=escape.markdown(f"{own} minus {name}.")),
        "margin": NumberColumn("95% ±", format="%.3f", help="A smaller gap than this could be luck."),
    }
    show_table(table.assign(metric=table["metric"].map(name_of)), "paired-accuracy", columns)


def _show_persistence(table: pd.DataFrame, own: str, name: str) -> None:
    st.subheader("Clusters that persist", anchor=False)
    if not table["similarity"].any():
        st.info("The two runs have no items in common.")
        return
    st.caption(
        f"A cluster persists if its members' weights have a cosine of {SAME_CLUSTER_COSINE} or more with "
        "those of its closest match, under any number. Click a name to open that cluster in its own run."
    )
    histogram = similarity_histogram(table["similarity"], SAME_CLUSTER_COSINE)
    show_chart(histogram, "Clusters by their closest match")

    def open_cluster(row: pd.Series, column: str) -> None:
        if column == "match_name" and row["similarity"] > 0:
            go_to("cluster", run=name, cluster=row["match"])
        go_to("cluster", cluster=row["cluster"])

    columns = {
        "similarity": NumberColumn("Cosine", format="%.2f", width=60),
        "name": TextColumn(f"In {own}", width=195),
        "match_name": TextColumn(f"Closest in {name}", width=195),
    }
    show_table(table, "persistence", columns, opens=open_cluster)
