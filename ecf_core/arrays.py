"""Sparse helpers, top-k selection and batching."""

import math
import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array, vstack

Result = TypeVar("Result")
SCORES_AT_ONCE = 2**21
LONG_ROW = 2048
MANY_KEYS = 2**14
THREADS = min(os.cpu_count() or 1, 16)
Strength = Callable[[NDArray, NDArray, NDArray], NDArray]  # two rows' product, own size, the other's size


def indicator(rows: ArrayLike, columns: ArrayLike, shape: tuple[int, int]) -> csr_array:
    """A 0/1 array with sorted indices, in which a repeated pair counts once."""
    marks = csr_array((np.ones(np.shape(rows), bool), (rows, columns)), shape=shape)
    if max(marks.nnz, *shape) < 2**31:  # SciPy keeps the width of the numbers it was given
        marks.indptr, marks.indices = (
            marks.indptr.astype(np.int32),
            marks.indices.astype(np.int32, copy=False),
        )
    return marks.astype(np.float32)


def positive_part(values: NDArray[np.float32]) -> csr_array:
    """Several times quicker than `csr_array(values)`, which searches floats in two dimensions."""
    height, width = values.shape
    places = np.flatnonzero(values > 0).astype(np.int32)
    starts = np.searchsorted(places, np.arange(height + 1) * width).astype(np.int32)
    return csr_array((values.ravel()[places], places % width, starts), values.shape)


def unit_rows(array: csr_array) -> csr_array:
    """Each row scaled to length 1; an empty row stays empty."""
    return csr_array(array.multiply(1 / np.sqrt(np.maximum(array.power(2).sum(axis=1), 1e-30))[:, None]))


def row_entries(array: csr_array, row: int | np.integer) -> NDArray[np.integer]:
    """The columns stored in one row."""
    return array.indices[array.indptr[row] : array.indptr[row + 1]]


def column_entries(array: csr_array, column: int) -> NDArray[np.intp]:
    """The rows that store one column. Several times quicker than slicing it out."""
    return np.searchsorted(array.indptr, np.flatnonzero(array.indices == column), "right") - 1


def row_values(array: csr_array, row: int | np.integer) -> NDArray[np.floating]:
    """The values stored in one row, in step with `row_entries`."""
    return array.data[array.indptr[row] : array.indptr[row + 1]]


def gather_rows(array: csr_array, rows: NDArray[np.integer]) -> tuple[NDArray, NDArray, NDArray]:
    """For each entry of these rows: its row's place in `rows`, its column and its value.

    For a few rows, this is several times quicker than `array[rows]`.
    """
    starts = array.indptr[rows]
    lengths = array.indptr[rows + 1] - starts
    owners = np.arange(len(rows)).repeat(lengths)
    entries = np.arange(len(owners)) + (starts - lengths.cumsum() + lengths)[owners]
    return owners, array.indices[entries], array.data[entries]


def dense_block(array: csr_array, rows: NDArray[np.integer], columns: NDArray[np.integer]) -> NDArray:
    """`array[rows][:, columns].toarray()`, for columns that are all different."""
    owners, stored, values = gather_rows(array, rows)
    places = np.full(array.shape[1], len(columns))
    places[columns] = np.arange(len(columns))
    block = np.zeros((len(rows), len(columns) + 1), array.dtype)
    block[owners, places[stored]] = values
    return block[:, :-1]


def dense_row(array: csr_array, row: int | np.integer) -> NDArray[np.float64]:
    values = np.zeros(array.shape[1])
    values[row_entries(array, row)] = row_values(array, row)
    return values


def best_first(keys: NDArray[Any], k: int) -> NDArray[np.intp]:
    """The places of the k highest keys along the last axis, highest first. Of equal keys, the earlier."""
    table = keys.reshape(math.prod(keys.shape[:-1]), keys.shape[-1])
    rows = np.arange(len(table))[:, None]
    best = np.sort(_highest(table, k + 1))
    best = best[rows, np.argsort(-table[rows, best], kind="stable")]
    if 0 < k < table.shape[1]:
        # A partition takes any of the keys that tie for the last place.
        found = table[rows, best]
        for row in np.flatnonzero(found[:, k - 1] == found[:, k]):
            above = np.count_nonzero(found[row] > found[row, k])
            best[row, above:k] = np.flatnonzero(table[row] == found[row, k])[: k - above]
    return best[:, :k].reshape(*keys.shape[:-1], min(k, table.shape[1]))


def _highest(keys: NDArray[Any], k: int) -> NDArray[np.intp]:
    """In any order. A long row is cut into blocks: its best k are in the k blocks with the highest maxima."""
    height, width = keys.shape
    if width <= k:
        return np.indices(keys.shape)[1]
    if width < max(LONG_ROW, 64 * k) or keys.size < MANY_KEYS:
        return np.argpartition(keys, -k)[:, -k:]
    size = math.isqrt(width // k)
    blocks = width // size
    maxima = keys[:, : blocks * size].reshape(height, size, blocks).max(1)
    in_best_blocks = (_highest(maxima, k)[..., None] + blocks * np.arange(size)).reshape(height, k * size)
    left_over = np.broadcast_to(np.arange(blocks * size, width), (height, width % size))
    candidates = np.concatenate([in_best_blocks, left_over], 1)
    return np.take_along_axis(candidates, _highest(np.take_along_axis(keys, candidates, 1), k), 1)


def rank_of(keys: NDArray[Any], place: int) -> int:
    """Where `best_first` puts one of the keys, counting from 1."""
    return 1 + int(np.count_nonzero(keys > keys[place]) + np.count_nonzero(keys[:place] == keys[place]))


def best_positive(keys: NDArray[np.floating], k: int) -> NDArray[np.intp]:
    """The places of up to k positive keys in a vector, highest first."""
    best = best_first(keys, k)
    return best[keys[best] > 0]


def nth_largest(values: NDArray[np.floating], n: int) -> NDArray[np.floating]:
    """Of each row, as a column. Negated, as NumPy takes 15 times as long where the lowest values tie."""
    negated = -values
    negated.partition(n - 1)
    return -negated[:, n - 1, None]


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


def strongest_links(sets: csr_array, rows: NDArray[np.intp], count: int, strength: Strength) -> csr_array:
    """For each of `rows`, the `count` other rows that `strength` puts highest, if it is above 0."""
    sizes, others = np.diff(sets.indptr).clip(1), sets.T.tocsr()
    count = min(count, len(sizes))

    def links_of(batch: NDArray[np.intp]) -> csr_array:
        links = strength((sets[batch] @ others).toarray(), sizes[batch, None], sizes).astype(np.float32)
        links[np.arange(len(batch)), batch] = 0
        np.put_along_axis(links, np.argpartition(links, -count)[:, :-count], 0, 1)
        return positive_part(links)

    return vstack(list(map_batches(links_of, rows, len(sizes))), "csr")
