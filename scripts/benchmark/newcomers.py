"""Accuracy for users and items that training never saw."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.arrays import indicator, row_entries, unit_rows
from ecf_core.baselines import ease
from ecf_core.baselines.interface import TrainingData
from ecf_core.cli.source import with_source
from ecf_core.data.split import hold_out
from ecf_core.evaluation.accuracy import accuracy_by_user, forest_scorer
from ecf_core.jobs.data_source import DataSource
from ecf_core.model.ranking import Scorer
from ecf_core.training.fit import fit_forest

NEW_SHARE = 0.15
PENALTIES = (25, 50, 100, 200, 400, 800, 1600, 6400)


def _ndcg(scorer: Scorer, seen: csr_array, wanted: csr_array) -> float:
    return accuracy_by_user(scorer, seen, wanted)["ndcg@20"].mean()


@with_source
def short_histories(source: DataSource) -> None:
    """New users show 1 to 5 likes, and the rest are to be found. Gives NDCG@20."""
    data, random = source.read().without_times(), np.random.default_rng(0)
    is_new = (random.random(len(data.users)) < NEW_SHARE) & (np.diff(data.likes.indptr) > 5)
    known, new = data.likes[~is_new], data.likes[is_new]
    forest = fit_forest(data.keeping(~is_new[data.events.users]), ecf.Settings())
    valid = hold_out(known, 0.1)
    problem = TrainingData(known - valid, valid, data.item_tags)
    tuned = max(PENALTIES, key=lambda penalty: problem.validation_ndcg(ease.fit(problem, penalty).scores))
    weights = {penalty: ease.item_weights(replace(problem, likes=known), penalty) for penalty in PENALTIES}
    picks = np.array([random.permutation(row_entries(new, user))[:5] for user in range(new.shape[0])])
    for length in range(1, 6):
        shown = indicator(np.arange(len(picks)).repeat(length), picks[:, :length].ravel(), new.shape)
        ours = _ndcg(forest_scorer(forest, shown, known.sum(axis=0)), shown, new - shown)
        theirs = {p: _ndcg((shown @ each).__getitem__, shown, new - shown) for p, each in weights.items()}
        print(f"{length} shown: ECF {ours:.3f}, EASE {theirs[tuned]:.3f}, at best {max(theirs.values()):.3f}")


@with_source
def new_items(source: DataSource) -> None:
    """Some items lose all their likes before training. Each user's list is then drawn from those alone."""
    data = source.read().without_times()
    is_new = np.random.default_rng(0).random(len(data.items)) < NEW_SHARE
    older, wanted = data.keeping(~is_new[data.events.items]), data.likes[:, is_new]
    known, forest = older.likes, fit_forest(older, ecf.Settings())
    luck = np.random.default_rng(0).random(wanted.shape)
    tags = unit_rows(csr_array(data.item_tags * np.log(len(data.items) / data.tag_counts)))
    scores = {
        "ecf": forest.scores(forest.user_weights(known))[:, is_new],
        "tag matching": (known @ tags @ tags[is_new].T).toarray(),
        "chance": 0,
    }
    for name, each in scores.items():
        print(
            f"{name}: NDCG@20 {_ndcg((each + 1e-9 * luck).__getitem__, csr_array(wanted.shape), wanted):.3f}"
        )
