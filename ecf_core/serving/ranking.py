"""From scores to ordered lists."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Result = TypeVar("Result")
Scorer = Callable[[NDArray[np.intp]], NDArray[np.floating]]  # user numbers -> a new users × items array
SCORES_AT_ONCE = 2**21
LEAST_SCORE = 1e-200  # far below any product of two single-precision weights
LONG_ROW = 2048
THREADS = min(os.cpu_count() or 1, 16)


def popularity_keys(popularity: NDArray[np.number]) -> NDArray[np.float64]:
    """A distinct number for each item, highest for the most popular, between 0 and `LEAST_SCORE`."""
    return LEAST_SCORE / (2 + np.argsort(np.argsort(-popularity, kind="stable")))


def ranking_keys(scores: NDArray[np.float64], fallback: NDArray[np.float64]) -> NDArray[np.float64]:
    """Items that share no cluster with the user come last, in the order of `fallback`."""
    return np.maximum(scores, fallback)


def rule_out(keys: NDArray[np.floating], seen: csr_array) -> NDArray[np.floating]:
    """Mark seen items, in place, as never to be listed."""
    keys[seen.nonzero()] = -np.inf
    return keys


def best_first(keys: NDArray[Any], k: int) -> NDArray[np.intp]:
    """The places of the k highest keys along the last axis, highest first."""
    best = np.sort(_best(keys, k))
    return np.take_along_axis(best, np.argsort(-np.take_along_axis(keys, best, -1), kind="stable"), -1)


def _best(keys: NDArray[Any], k: int) -> NDArray[np.intp]:
    """In any order. A long row is dealt into heats: its best k are in the k heats with the best winners."""
    *rows, width = keys.shape
    if width <= k:
        return np.indices(keys.shape)[-1]
    if width < max(LONG_ROW, 64 * k):
        return np.argpartition(keys, -k)[..., -k:]
    size = math.isqrt(width // k)
    heats = width // size
    winners = keys[..., : heats * size].reshape(*rows, size, heats).max(-2)
    runners = (_best(winners, k)[..., None] + heats * np.arange(size)).reshape(*rows, k * size)
    left_over = np.broadcast_to(np.arange(heats * size, width), (*rows, width % size))
    finalists = np.concatenate([runners, left_over], -1)
    return np.take_along_axis(finalists, _best(np.take_along_axis(keys, finalists, -1), k), -1)


def best_positive(keys: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """The places of up to k positive keys in a vector, highest first."""
    best = best_first(keys, k)
    return best[keys[best] > 0]


def nth_largest(values: NDArray[np.floating], n: int) -> NDArray[np.floating]:
    """Of each row, as a column."""
    return np.partition(values, -n)[:, -n, None]


def top_lists(scorer: Scorer, seen: csr_array, k: int) -> NDArray[np.intp]:
    """Users × k item numbers, best first. Seen items appear only where the others run out."""

    def lists(users: NDArray[np.intp]) -> NDArray[np.intp]:
        return best_first(rule_out(scorer(users), seen[users]), k)

    parts = map_batches(lists, np.arange(seen.shape[0]), seen.shape[1])
    return np.vstack([np.empty((0, min(k, seen.shape[1])), np.intp), *parts])


def in_batches(rows: NDArray[np.intp], width: int, cells: int = SCORES_AT_ONCE) -> Iterator[NDArray[np.intp]]:
    """Few enough rows at a time that a dense array of this width stays small."""
    size = max(cells // width, 1)
    return (rows[first : first + size] for first in range(0, len(rows), size))


def map_batches(
    work: Callable[[NDArray[np.intp]], Result], rows: NDArray[np.intp], width: int
) -> Iterator[Result]:
    """`work` on each of `in_batches`, on every core. Results come in order, and few wait to be taken."""
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for batch in in_batches(rows, width):
            pending.append(pool.submit(work, batch))
            if len(pending) > THREADS:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)
