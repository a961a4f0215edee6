"""Nearest neighbours and association rules, from likes alone and without an items × items array."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.data.dataset import row_entries
from ecf_core.evaluation.accuracy import Scorer
from ecf_core.serving.ranking import in_batches

NEIGHBOURS = 100
# A rule that fewer people bear out is often certain, and only by chance.
LEAST_SUPPORT = 3
Strength = Callable[[NDArray, NDArray, NDArray], NDArray]  # shared count, own size, the other's size


def strongest_links(sets: csr_array, rows: NDArray[np.intp], count: int, strength: Strength) -> csr_array:
    """For each of `rows`, the `count` other rows that `strength` puts highest, if it is above 0."""
    sizes, others, blocks = np.diff(sets.indptr).clip(1), sets.T.tocsr(), []
    count = min(count, len(sizes))
    for batch in in_batches(rows, len(sizes)):
        links = strength((sets[batch] @ others).toarray(), sizes[batch, None], sizes).astype(np.float32)
        links[np.arange(len(batch)), batch] = 0
        np.put_along_axis(links, np.argpartition(links, -count)[:, :-count], 0, 1)
        blocks.append(csr_array(links))
    return vstack(blocks, "csr")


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
