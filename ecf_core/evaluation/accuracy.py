"""Recall, NDCG and Hit Rate over a full ranking with seen items left out."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.serving.forest import Forest
from ecf_core.serving.ranking import best_first, map_batches, popularity_keys, ranking_keys, rule_out

CUTOFFS = (5, 10, 20)
Scorer = Callable[[NDArray[np.intp]], NDArray[np.floating]]  # user numbers -> a new users × items array


def forest_scorer(forest: Forest, likes: csr_array, popularity: NDArray[np.number] | None = None) -> Scorer:
    """Ranks as a served forest does, from these likes alone. `popularity` is theirs unless given."""
    fallback = popularity_keys(likes.sum(axis=0) if popularity is None else popularity)
    return lambda users: ranking_keys(forest.scores(forest.user_weights(likes[users])), fallback)


def popularity_scorer(popularity: NDArray[np.number]) -> Scorer:
    keys = popularity_keys(popularity)
    return lambda users: np.tile(keys, (len(users), 1))


def accuracy_by_user(scorer: Scorer, seen: csr_array, wanted: csr_array) -> pd.DataFrame:
    """One row for each user with a wanted item, indexed by user number; columns such as `ndcg@20`."""
    counts = np.diff(wanted.indptr)
    users = np.flatnonzero(counts)
    hits = np.zeros((len(users), max(CUTOFFS)))

    def find_hits(rows: NDArray[np.intp]) -> None:
        lists = best_first(rule_out(scorer(users[rows]), seen[users[rows]]), max(CUTOFFS))
        hits[rows, : lists.shape[1]] = np.take_along_axis(wanted[users[rows]].toarray(), lists, 1)

    list(map_batches(find_hits, np.arange(len(users)), wanted.shape[1]))
    discount = 1 / np.log2(np.arange(max(CUTOFFS)) + 2)
    figures = {}
    for k in CUTOFFS:
        figures[f"recall@{k}"] = hits[:, :k].sum(1) / counts[users]
        figures[f"ndcg@{k}"] = (
            hits[:, :k] @ discount[:k] / discount.cumsum()[np.minimum(counts[users], k) - 1]
        )
        figures[f"hit_rate@{k}"] = hits[:, :k].max(1)
    return pd.DataFrame(figures, index=users)
