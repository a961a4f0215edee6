"""The joint recipe with one part taken away at a time, on validation likes."""

from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.evaluation.accuracy import forest_scorer
from ecf_core.evaluation.explanations import ExplanationMetrics
from ecf_core.evaluation.protocol import HEADLINE, choose_hold_out, measure
from ecf_core.jobs.data_source import DataSource
from ecf_core.model.forest import Forest
from ecf_core.training.fit import fit_forest
from ecf_core.training.joint import losses, network, spectral

# Settings, and constants that are not settings.
VARIANTS = {
    "Everything": ({}, nullcontext()),
    "No times": ({"split": "random"}, nullcontext()),
    "No runs of likes at the start": ({}, patch.object(spectral, "RUN_WEIGHT", 0)),
    "No tags at the start": ({"tag_weight": 0}, nullcontext()),
    "No noise": ({"noise": 0}, nullcontext()),
    "No direct votes": ({}, patch.object(network, "DIRECT_VOTE", 0)),
    "No reason term": ({"reason_weight": 0}, nullcontext()),
    "No variety term": ({}, patch.object(losses, "VARIETY", 0)),
    "No size terms": ({"cluster_size": 1}, patch.object(losses, "SELF", 0)),
}
SHOWN = ("top3_share", "necessity", "clusters_cited", "cited_size")


@with_source
def ablation(source: DataSource, seeds: int = 2) -> None:
    """Take each part of the joint recipe away in turn."""
    usual = ecf.Settings()
    without_test = choose_hold_out(source.read(), usual.split, usual.test_share).train
    held = choose_hold_out(without_test, usual.split, usual.test_share, seed=1)
    explanations = ExplanationMetrics(held.train.histories, held.train.likes)

    def figures(forest: Forest) -> dict[str, float]:
        reasons = explanations.figures(forest_scorer(forest, held.train.histories), forest=forest)
        accuracy = measure(forest, held).metrics["ecf"][HEADLINE]
        return {HEADLINE: accuracy} | {name: reasons[name] for name in SHOWN}

    rows = {}
    for name, (changes, patched) in VARIANTS.items():
        with patched:
            forests = [fit_forest(held.train, ecf.Settings(seed=seed, **changes)) for seed in range(seeds)]
        rows[name] = pd.DataFrame(map(figures, forests)).mean()
    print(pd.DataFrame(rows).T.round(4).to_string())
