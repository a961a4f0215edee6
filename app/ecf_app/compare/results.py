"""The views of a study's comparisons."""

import pandas as pd
import streamlit as st
from streamlit.column_config import NumberColumn

from ecf_app import escape, url
from ecf_app.compare import findings
from ecf_app.compare.metrics import METRICS, metric_columns, name_of, pick_metric
from ecf_app.figures.comparisons import bars_beside_chance, fidelity_curves, interval_dots, trade_off
from ecf_app.figures.curves import loss_curve
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.tables import download, show_table
from ecf_core.evaluation import CLUSTER_METRICS
from ecf_core.experiments import (
    INTERVAL_METRICS,
    Candidates,
    Study,
    cluster_table,
    compared,
    curves,
    intervals,
    measured,
    summary,
    tuning_table,
)

ANY_MODELS_METRICS = ("mep", "fidelity_knn@10", "fidelity_rules@10")
PATH_METRICS = ("paths", "top3_share", "necessity")
PROXIES = {"knn": "Item kNN", "rules": "Association rules", "reasons": "ECF's three reasons"}
CHANCE_NOTE = "Orange ticks mark what chance would give."
ALL_ROWS = 30


def measured_models(study: Study) -> tuple[Candidates, pd.DataFrame]:
    """Those that have figures. With none at all, the page ends here."""
    candidates = compared(study)
    table = summary(study, candidates)
    if not candidates or not table["seeds"].any():
        show_unmeasured(study)
        st.info("No model has been compared on this split yet. Start under **Measure**.")
        st.stop()
    table = table[table["seeds"] > 0]
    return {title: candidates[title] for title in table["model"]}, table


def show_unmeasured(study: Study) -> None:
    if candidates := compared(study):
        table = summary(study, candidates)
        for note, models in table[table["seeds"] == 0].groupby("note")["model"]:
            st.caption(escape.markdown(f"{', '.join(models)}: {note}"))


def show_accuracy(study: Study) -> None:
    candidates, table = measured_models(study)
    findings.show(findings.accuracy(study, candidates, url.choice("metric", INTERVAL_METRICS)))
    with st.container(horizontal=True):
        metric = pick_metric("Metric", INTERVAL_METRICS)
        reference = url.choice("against", list(candidates))
        st.selectbox("Against", list(candidates), width=220, **url.tied("against", reference))
    gaps = intervals(study, candidates, metric, candidates[reference])
    show_chart(interval_dots(gaps, name_of(metric), reference), "Accuracy by model, with intervals")
    st.caption(
        "Lines are 95% intervals over users, of the mean over seeds. Differences are paired user by user: "
        "one whose line crosses zero could be luck."
    )
    columns = {
        "model": "Model",
        **metric_columns([metric]),
        "margin": NumberColumn("95% ±", format="%.3f"),
        "difference": NumberColumn("Gap", format="%+.3f", help="Minus the model that it is set against."),
        "difference_margin": NumberColumn("Gap's 95% ±", format="%.3f"),
        "seeds": "Seeds",
    }
    show_table(gaps.drop(columns="value").merge(table), "accuracy", columns, rows=ALL_ROWS)


def show_explanations(study: Study) -> None:
    _, table = measured_models(study)
    metrics = [metric for metric in (*ANY_MODELS_METRICS, "explainability", *PATH_METRICS) if metric in table]
    if not metrics:
        st.info("These users have seen every item, so there is no recommendation to explain.")
        return
    findings.show(findings.explanations(table))
    st.subheader("Accuracy against explanation quality", anchor=False)
    metric = pick_metric("Explanation metric", metrics)
    st.caption(f"{METRICS[metric][1]} {CHANCE_NOTE if f'{metric}_chance' in table else ''}")
    known = table.dropna(subset=metric)
    if absent := table["model"][table[metric].isna()].tolist():
        lack = "paths" if metric in PATH_METRICS else "clusters, nor item vectors to make them from"
        st.caption(escape.markdown(f"Not shown, because they have no {lack}: {', '.join(absent)}."))
    with st.grid(2, min_column_width=400):
        show_chart(trade_off(table, metric, name_of(metric)), "Accuracy against explanation quality")
        ranked = known.sort_values(metric, ascending=False)
        show_chart(bars_beside_chance(ranked, "model", metric), "Explanation quality by model")

    st.subheader("Model fidelity", anchor=False, help="How much of a top 10 a simple proxy has in its top D.")
    proxy = url.choice("proxy", proxies := [name for name in PROXIES if f"fidelity_{name}@10" in table])
    st.segmented_control(
        "Proxy", proxies, required=True, format_func=PROXIES.__getitem__, **url.tied("proxy", proxy)
    )
    show_chart(fidelity_curves(table, proxy), "Model fidelity by the depth of the proxy's list")
    show_table(table, "explanations", {"model": "Model", **metric_columns(ANY_MODELS_METRICS)}, rows=ALL_ROWS)
    if "paths" in table:
        st.subheader("ECF's own reasons", anchor=False, help="No other model has paths to count or to mute.")
        show_table(
            table.dropna(subset="paths"), "reasons", {"model": "Model", **metric_columns(PATH_METRICS)}
        )


def show_clusters(study: Study) -> None:
    candidates = measured_models(study)[0]
    forests = {title: c for title, c in candidates.items() if measured(study, c)[0].rivals}
    if not forests:
        st.info("These metrics need ECF in the comparison, and items with tags. Start one under **Measure**.")
        return
    title = url.choice("forest", list(forests))
    table = cluster_table(study, title, forests[title])
    findings.show(findings.clusters(table))
    st.selectbox("Forest", list(forests), width=260, **url.tied("forest", title))
    st.caption(
        "TagCluster and Random copy this forest's cluster sizes. K-means groups the MF vectors behind "
        f"the silhouette, so it has a head start there. Higher is better. {CHANCE_NOTE}"
    )
    with st.grid(2, min_column_width=320):
        for metric in CLUSTER_METRICS:
            with st.container(gap="xsmall"):
                text.show(text.strong(name_of(metric)), text.faint(METRICS[metric][1]))
                show_chart(
                    bars_beside_chance(table, "clustering", metric), f"{name_of(metric)} by clustering"
                )
    columns = {"clustering": "Clustering", **metric_columns(["overall", *CLUSTER_METRICS, "cluster_size"])}
    show_table(table, "cluster-metrics", columns)


def show_training(study: Study) -> None:
    candidates, table = measured_models(study)
    findings.show(findings.training(table))
    st.subheader("CPU seconds to train", anchor=False)
    places = {f"{row.device} with {text.counted(int(row.threads), 'thread')}" for row in table.itertuples()}
    st.caption(escape.markdown(f"One training without tuning, on {' or '.join(sorted(places))}."))
    ranked = table.sort_values("cpu_seconds")
    show_chart(bars_beside_chance(ranked, "model", "cpu_seconds", ",.1f"), "CPU seconds by model")
    download(ranked[["model", "cpu_seconds", "threads", "device"]], "training-times")
    if losses := curves(study, candidates):
        st.subheader(
            "Loss by epoch",
            anchor=False,
            help="Each model has its own loss. MF-forest's nine members follow one another.",
        )
        with st.grid(4, min_column_width=200):
            for title, curve in losses.items():
                with st.container(gap="xsmall"):
                    text.show(text.clipped(title))
                    show_chart(loss_curve(curve), f"The loss of {title} by epoch")
    if len(tuning := tuning_table(study)):
        st.subheader("Tuned on validation likes", anchor=False)
        show_table(tuning, "tuning", {"model": "Baseline", "chosen": "Values", "trials": "Trials"})
