"""Nearest neighbours and association rules, from likes alone and without an items × items array."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import Strength, row_entries, strongest_links
from ecf_core.model.ranking import Scorer

NEIGHBOURS = 100
# A rule that fewer people bear out is often certain, and only by chance.
LEAST_SUPPORT = 3


def cosine(shrinkage: float = 0) -> Strength:
    return lambda shared, own, other: shared / (np.sqrt(own) * np.sqrt(other) + shrinkage)


def neighbour_scorer(likes: csr_array) -> Scorer:
    """An item's summed cosine with the history items that have it among their nearest."""
    nearest = strongest_links(likes.T.tocsr(), np.arange(likes.shape[1]), NEIGHBOURS, cosine())
    return lambda users: (likes[users] @ nearest).toarray()


def rule_scorer(likes: csr_array, least_support: int = LEAST_SUPPORT) -> Scorer:
    """The highest confidence of a rule j → i whose j is in the history."""

    def confidence(shared: NDArray, own: NDArray, _: NDArray) -> NDArray:
        return shared / own * (shared >= least_support)

    rules = strongest_links(likes.T.tocsr(), np.arange(likes.shape[1]), 5 * NEIGHBOURS, confidence)

    def scores(users: NDArray[np.intp]) -> NDArray[np.float32]:
        best = np.zeros((len(users), likes.shape[1]), np.float32)
        for row, user in zip(best, users, strict=True):
            fired = rules[row_entries(likes, user)]
            np.maximum.at(row, fired.indices, fired.data)
        return best

    return scores
