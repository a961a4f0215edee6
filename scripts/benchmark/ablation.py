"""The joint recipe with one part taken away at a time, on validation likes."""

from contextlib import nullcontext
from unittest.mock import patch

import pandas as pd
from ecf_core.experiments.bench import Bench

import ecf_core as ecf
from ecf_core.cli.options import with_source
from ecf_core.evaluation.accuracy import accuracy_by_user, forest_scorer
from ecf_core.evaluation.explanations import Panel
from ecf_core.experiments.plan import plan_comparison
from ecf_core.jobs.tasks import Source
from ecf_core.model.forest import Forest
from ecf_core.training import labels
from ecf_core.training.fit import fit_forest
from ecf_core.training.joint import defaults as joint_defaults
from ecf_core.training.joint import fit as joint
from ecf_core.training.joint import losses as joint_losses
from ecf_core.training.joint import network as joint_network

# Settings, and constants that are not settings.
VARIANTS = {
    "Everything": ({}, nullcontext()),
    "No noise": ({"noise": 0}, nullcontext()),
    "No reason term": ({"reason_weight": 0}, nullcontext()),
    "No variety term": ({}, patch.object(joint_network, "VARIETY", 0)),
    "No price on small clusters": ({"cluster_size": 1}, nullcontext()),
    "No floor under chances": ({}, patch.object(joint_losses, "FLOOR", 1e-3)),
    "No votes for an item's own clusters": ({}, patch.object(joint_network, "MEMBER_VOTE", 1e-9)),
    "Item vectors not learned": ({}, patch.dict(joint_network.PACES, vectors=0)),
    "No item offsets": ({}, patch.dict(joint_network.PACES, offsets=0)),
    "Rare items trusted in full": ({}, patch.object(joint_defaults, "TRUSTED_LIKES_BY_EVIDENCE", {1: 0})),
    "No label gate": ({"off_label_penalty": 0}, nullcontext()),
    "No off-label pruning": ({}, patch.object(joint, "OFF_LABEL_PRUNED_BELOW", 0)),
    "No tie-breaking of labels": ({}, patch.object(labels, "NEARLY_AS_STRONG", 1)),
}


@with_source
def ablation(source: Source, seeds: int = 2) -> None:
    """Take each part of the joint recipe away in turn."""
    data = source.read()
    problem = Bench(data, plan_comparison("", ["joint"], 1, {}), "cpu").problem
    panel = Panel(problem.likes, problem.likes)

    def figures(forest: Forest) -> dict[str, float]:
        scorer, live = forest_scorer(forest, problem.likes), forest.sizes.nonzero()[0]
        reasons = panel.figures(scorer, forest=forest)
        covered = [
            data.item_tags[forest.members[[cluster]].indices][
                :, data.tags.get_indexer(forest.labels[cluster])
            ].sum(axis=1)
            > 0
            for cluster in live
        ]
        return {
            "ndcg@20": accuracy_by_user(scorer, problem.likes, problem.valid)["ndcg@20"].mean(),
            **{name: reasons[name] for name in ("top3_share", "necessity", "clusters_cited", "cited_size")},
            "coverage": sum(members.mean() for members in covered) / len(live),
            "distinct_labels": len({frozenset(forest.labels[cluster]) for cluster in live}) / len(live),
        }

    rows = {}
    for name, (changes, patched) in VARIANTS.items():
        with patched:
            forests = [
                fit_forest(data, problem.likes, ecf.Settings(seed=seed, **changes)) for seed in range(seeds)
            ]
        rows[name] = pd.DataFrame(map(figures, forests)).mean()
    print(pd.DataFrame(rows).T.round(4).to_string())
