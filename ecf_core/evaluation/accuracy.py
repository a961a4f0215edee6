"""Recall, NDCG and Hit Rate over a full ranking with seen items left out."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first
from ecf_core.model.forest import Forest
from ecf_core.model.ranking import Scorer, popularity_keys, top_lists

CUTOFFS = (5, 10, 20)
LIST_LENGTH = max(CUTOFFS)


def forest_scorer(
    forest: Forest, histories: csr_array, popularity: NDArray[np.number] | None = None
) -> Scorer:
    """Ranks as a served forest does, from these histories alone. `popularity` is theirs unless given."""
    fallback = popularity_keys(histories.sign().sum(axis=0) if popularity is None else popularity)
    return lambda users: forest.ranking_keys(histories[users], fallback)


def popularity_scorer(popularity: NDArray[np.number]) -> Scorer:
    keys = popularity_keys(popularity)
    return lambda users: np.tile(keys, (len(users), 1))


def popular_lists(popularity: NDArray[np.number], seen: csr_array) -> NDArray[np.intp]:
    """`top_lists` by popularity, which looks no further down than the longest history can push a list."""
    leaders = best_first(popularity_keys(popularity), LIST_LENGTH + np.diff(seen.indptr).max(initial=0))
    return leaders[top_lists(popularity_scorer(popularity[leaders]), seen[:, leaders], LIST_LENGTH)]


def accuracy_by_user(scorer: Scorer, seen: csr_array, wanted: csr_array) -> pd.DataFrame:
    """One row for each user with a wanted item, indexed by user number; columns such as `ndcg@20`."""
    users = np.flatnonzero(np.diff(wanted.indptr))
    lists = top_lists(lambda rows: scorer(users[rows]), seen[users], LIST_LENGTH)
    return accuracy_of_lists(lists, wanted[users]).set_axis(users)


def accuracy_of_lists(lists: NDArray[np.intp], wanted: csr_array) -> pd.DataFrame:
    """One row for each list. Every user must want something."""
    counts, hits = np.diff(wanted.indptr), np.zeros((len(lists), LIST_LENGTH))
    if len(lists):
        hits[:, : lists.shape[1]] = wanted[np.arange(len(lists))[:, None], lists].toarray()
    discount = 1 / np.log2(np.arange(LIST_LENGTH) + 2)
    figures = {}
    for k in CUTOFFS:
        figures[f"recall@{k}"] = hits[:, :k].sum(1) / counts
        figures[f"ndcg@{k}"] = hits[:, :k] @ discount[:k] / discount.cumsum()[np.minimum(counts, k) - 1]
        figures[f"hit_rate@{k}"] = hits[:, :k].max(1)
    return pd.DataFrame(figures)
