"""What each figure is called on the page, and what it means."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from ecf_app import url

METRICS = {
    "ndcg@20": ("NDCG@20", "How near the top of the first 20 a user's held-out likes are."),
    "recall@20": ("Recall@20", "The share of a user's held-out likes in the first 20."),
    "ndcg@10": ("NDCG@10", "How near the top of the first 10 a user's held-out likes are."),
    "recall@10": ("Recall@10", "The share of a user's held-out likes in the first 10."),
    "hit_rate@10": ("Hit rate@10", "The share of users with a held-out like in the first 10."),
    "mep": ("MEP", "The share of the top 10 that one of the user's 10 nearest users likes."),
    "explainability": ("Explainability", "The share of the history that is in a recommendation's cluster."),
    "fidelity_knn@10": ("kNN fidelity", "The share of the top 10 that item kNN also has in its top 10."),
    "fidelity_rules@10": ("Rule fidelity", "The share of the top 10 that association rules have in theirs."),
    "paths": ("Paths", "How many clusters add to a recommendation's score. Fewer are easier to read."),
    "top3_share": ("Top-3 share", "The share of a score that its three shown reasons carry."),
    "necessity": ("Necessity", "How often the first pick leaves the top 10 without its three reasons."),
    "coverage": ("Coverage", "The share of a cluster's members that have one of its tags."),
    "utilisation": ("Tag utilisation", "The share of all tags that describe some cluster."),
    "silhouette": ("Silhouette", "How much closer members are to each other than to other clusters."),
    "informativeness": ("Informativeness", "The share of the members that can be guessed from the tags."),
    "overall": ("Overall", "The sum of the four cluster metrics' differences from Random."),
    "cluster_size": ("Members", "The mean number of items in a cluster."),
    "cpu_seconds": ("CPU seconds", "Processor time to train once, over all threads, without tuning."),
}


def name_of(metric: str) -> str:
    return METRICS[metric][0]


def pick_metric(label: str, metrics: Sequence[str], parameter: str = "metric") -> str:
    metric = url.choice(parameter, metrics)
    look: dict[str, Any] = {"format_func": name_of, "help": METRICS[metric][1], "width": 170}
    st.selectbox(label, metrics, **look, **url.tied(parameter, metric))
    return metric


def metric_columns(metrics: Sequence[str]) -> dict[str, Any]:
    formats = {"paths": "%.0f", "cluster_size": "%.0f", "cpu_seconds": "%.1f"}
    return {
        metric: st.column_config.NumberColumn(
            name_of(metric), help=METRICS[metric][1], format=formats.get(metric, "%.3f")
        )
        for metric in metrics
    }
