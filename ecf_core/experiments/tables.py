"""A study's results as tidy tables. Each figure is a mean over seeds."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.evaluation.intervals import margin
from ecf_core.experiments.plan import MODELS, Candidate, Plan
from ecf_core.experiments.study import Result, Study

Candidates = dict[str, Candidate]


def compared(study: Study) -> Candidates:
    """Every candidate that a comparison asked for, by title."""
    return {title: c for plan in study.plans if not plan.varied for title, c in plan.candidates.items()}


def measured(study: Study, candidate: Candidate, seeds: int | None = None) -> list[Result]:
    """Its results with the first `seeds` seeds, or with all."""
    results = sorted(study.results_of(candidate), key=lambda result: result.seed)
    return [result for result in results if not result.skipped and (seeds is None or result.seed < seeds)]


def summary(study: Study, candidates: Candidates, seeds: int | None = None) -> pd.DataFrame:
    """A row for each candidate. One with no figures has a note that says why."""
    rows = []
    for title, candidate in candidates.items():
        row = {"model": title, "seeds": len(results := measured(study, candidate, seeds)), "note": ""}
        if results:
            row |= (
                pd.DataFrame([r.figures | {"cpu_seconds": r.cpu_seconds} for r in results]).mean().to_dict()
            )
            row |= {"threads": results[0].threads, "device": results[0].device}
        else:
            skipped = [result.skipped for result in study.results_of(candidate) if result.skipped]
            row["note"] = f"Skipped. {skipped[0]}" if skipped else "Not run."
        rows.append(row)
    return pd.DataFrame(rows)


def plan_table(study: Study, plan: Plan) -> pd.DataFrame:
    """`summary` of just what the plan asked for, after a column for each setting that it varied.

    An automatic setting is given as what it came to, and named under `automatic`. Unknown, it stays empty.
    """
    rows = []
    for candidate in plan.candidates.values():
        resolved = next((result.resolved for result in measured(study, candidate)), {})
        automatic = [name for name in plan.varied if name in candidate.automatic]
        values = candidate.settings | {name: resolved.get(name, np.nan) for name in automatic}
        rows.append({name: values[name] for name in plan.varied} | {"automatic": ", ".join(automatic)})
    settings = pd.DataFrame(rows)
    if not settings["automatic"].any():
        del settings["automatic"]
    return pd.concat([settings, summary(study, plan.candidates, plan.seeds)], axis=1)


def setting_texts(table: pd.DataFrame, setting: str) -> list[str]:
    """A column of `plan_table` as a reader wants it: "8", "12 (auto)", or "auto" if its value is unknown."""
    texts = []
    for value, automatic in zip(table[setting], table.get("automatic", [""] * len(table)), strict=True):
        text = f"{value:g}" if isinstance(value, float) else str(value)
        texts.append(
            "auto" if pd.isna(value) else f"{text} (auto)" if setting in automatic.split(", ") else text
        )
    return texts


def intervals(study: Study, candidates: Candidates, metric: str, reference: Candidate) -> pd.DataFrame:
    """Best first: the mean and the paired difference from `reference`, with 95% margins over users."""

    def groups(candidate: Candidate) -> NDArray[np.float64]:
        return np.mean([result.groups[metric] for result in measured(study, candidate)], axis=0)

    base = groups(reference)
    means = {
        title: groups(candidate) for title, candidate in candidates.items() if measured(study, candidate)
    }
    rows = [(t, own.mean(), margin(own), (own - base).mean(), margin(own - base)) for t, own in means.items()]
    table = pd.DataFrame(rows, columns=["model", "value", "margin", "difference", "difference_margin"])
    return table.sort_values("value", ascending=False, ignore_index=True)


def cluster_table(study: Study, title: str, candidate: Candidate) -> pd.DataFrame:
    """Table 3 for one forest: its clusters, and then their three rivals."""
    rows = [
        {"clustering": name, **{key: figures[key] for key in result.rivals["Random"]}}
        for result in measured(study, candidate)
        for name, figures in {title: result.figures, **result.rivals}.items()
    ]
    return pd.DataFrame(rows).groupby("clustering", sort=False, as_index=False).mean()


def curves(study: Study, candidates: Candidates) -> dict[str, list[float]]:
    """The loss by epoch with the first seed, for the candidates that have epochs."""
    firsts = {title: measured(study, candidate)[:1] for title, candidate in candidates.items()}
    return {title: first[0].curve for title, first in firsts.items() if first and first[0].curve}


def tuning_table(study: Study) -> pd.DataFrame:
    rows = [
        (
            MODELS[name],
            ", ".join(f"{key}={value:g}" for key, value in tuning.chosen.items()),
            len(tuning.trials),
        )
        for name, tuning in study.tunings.items()
        if tuning.chosen
    ]
    return pd.DataFrame(rows, columns=["model", "chosen", "trials"])
