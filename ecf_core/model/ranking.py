"""From scores to ordered lists."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first, map_batches

Scorer = Callable[[NDArray[np.intp]], NDArray[np.floating]]  # user numbers -> a new users × items array
FALLBACK_SCALE = 1e-200  # far below any product of two single-precision weights


def popularity_keys(popularity: NDArray[np.number]) -> NDArray[np.float64]:
    """In proportion to popularity, so that a boost can reorder them, and all below any score."""
    return FALLBACK_SCALE * (popularity.astype(np.float64) + 1e-3)


def ranking_keys(scores: NDArray[np.float64], fallback: NDArray[np.float64]) -> NDArray[np.float64]:
    """Items that share no cluster with the user come last, in the order of `fallback`."""
    return np.maximum(scores, fallback)


def rule_out(keys: NDArray[np.floating], seen: csr_array) -> NDArray[np.floating]:
    """Mark seen items, in place, as never to be listed."""
    keys[seen.nonzero()] = -np.inf
    return keys


def top_lists(scorer: Scorer, seen: csr_array, k: int) -> NDArray[np.intp]:
    """Users × k item numbers, best first. Seen items appear only where the others run out."""

    def lists(users: NDArray[np.intp]) -> NDArray[np.intp]:
        return best_first(rule_out(scorer(users), seen[users]), k)

    parts = map_batches(lists, np.arange(seen.shape[0]), seen.shape[1])
    return np.vstack([np.empty((0, min(k, seen.shape[1])), np.intp), *parts])
