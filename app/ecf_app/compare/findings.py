"""The sentence that each view opens with."""

import pandas as pd
import streamlit as st

from ecf_app import escape
from ecf_app.compare.metrics import name_of
from ecf_core.experiments import Candidates, Study, intervals, setting_texts

LOWER_IS_BETTER = ("paths", "cpu_seconds")


def show(finding: str) -> None:
    st.container(key="finding").markdown(f"**{escape.markdown(finding)}**")


def verdict(gap: float, margin: float) -> str:
    """Level, unless the paired difference is beyond its 95% margin."""
    return (
        "level with" if not abs(gap) > margin else "more accurate than" if gap > 0 else "less accurate than"
    )


def accuracy(study: Study, candidates: Candidates, metric: str) -> str:
    """The best ECF model against the best baseline, or else the best model against the next."""
    ranked = intervals(study, candidates, metric, next(iter(candidates.values())))
    if len(ranked) == 1:
        return f"{ranked['model'][0]} has {name_of(metric)} {ranked['value'][0]:.3f}."
    forests = [title for title in ranked["model"] if candidates[title].settings]
    baselines = [title for title in ranked["model"] if title not in forests]
    own, rival = (forests[0], baselines[0]) if forests and baselines else ranked["model"][:2]
    rows = intervals(study, candidates, metric, candidates[rival]).set_index("model")
    role = f", the best of {len(baselines)} baselines" if forests and len(baselines) > 1 else ""
    return (
        f"{own} is {verdict(*rows.loc[own, ['difference', 'difference_margin']])} {rival}{role}: "
        f"{name_of(metric)} is {rows['value'][own]:.3f} against {rows['value'][rival]:.3f}."
    )


def explanations(table: pd.DataFrame) -> str:
    if "top3_share" not in table:
        best = table.loc[table["mep"].idxmax()]
        return f"{best['model']} has the most picks that a user's nearest neighbours like: {best['mep']:.0%}."
    best = table.loc[table["top3_share"].idxmax()]
    return (
        f"The three reasons that {best['model']} shows carry {best['top3_share']:.0%} of a score, and "
        f"without them its first pick leaves the top 10 for {best['necessity']:.0%} of users."
    )


def clusters(table: pd.DataFrame) -> str:
    own, rivals = table.iloc[0], table.iloc[1:]
    rival = rivals.loc[rivals["overall"].idxmax()]
    return (
        f"Overall, the clusters of {own['clustering']} score {own['overall']:.2f}, "
        f"{'ahead of' if own['overall'] > rival['overall'] else 'no better than'} the best rival, "
        f"{rival['clustering']}, at {rival['overall']:.2f}."
    )


def training(table: pd.DataFrame) -> str:
    first, others = table.iloc[0], table.iloc[1:]
    sentence = f"{first['model']} trains in {first['cpu_seconds']:,.1f} CPU seconds"
    if others.empty:
        return f"{sentence}."
    rival = others.loc[others["ndcg@20"].idxmax()]
    return f"{sentence}, and the most accurate other model, {rival['model']}, in {rival['cpu_seconds']:,.1f}."


def sweep(table: pd.DataFrame, axes: dict[str, str], metric: str) -> str:
    ranked = table.dropna(subset=metric).sort_values(
        metric, ascending=metric in LOWER_IS_BETTER, kind="stable"
    )
    best, worst = ranked.iloc[0], ranked.iloc[-1]
    setting = " and ".join(f"{title} at {setting_texts(ranked, name)[0]}" for name, title in axes.items())
    top, bottom = ("lowest", "highest") if metric in LOWER_IS_BETTER else ("highest", "lowest")
    figures = f"{best[metric]:.3f}, against {worst[metric]:.3f} at its {bottom}"
    return f"{name_of(metric)} is {top} with {setting}: {figures}."


def two_runs(own: str, other: str, accuracy: pd.DataFrame | None, clusters: pd.DataFrame, metric: str) -> str:
    shared = f"{clusters['persists'].sum():,} of its {len(clusters):,} clusters"
    if accuracy is None:
        return f"{own} shares {shared} with {other}."
    row = accuracy.set_index("metric").loc[metric]
    return (
        f"{own} is {verdict(row['difference'], row['margin'])} {other} ({name_of(metric)} is "
        f"{row['first']:.3f} against {row['second']:.3f}), and shares {shared} with it."
    )
