"""Each item's nearest items, at a cost that grows with the data and not with its square."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.arrays import map_batches, row_values

LONGEST_POSTING = 1000
_CELLS_FOR_EACH_ROW = 4000  # sets the size of a batch


def heaviest(array: csr_array, count: int) -> csr_array:
    """Only the `count` largest values of each row."""
    kept = np.ones(array.nnz, bool)
    for row in np.flatnonzero(np.diff(array.indptr) > count):
        kept[array.indptr[row] + np.argpartition(row_values(array, row), -count)[:-count]] = False
    starts = np.concatenate([[0], np.diff(array.indptr).clip(max=count).cumsum()]).astype(array.indptr.dtype)
    return csr_array((array.data[kept], array.indices[kept], starts), array.shape)


def neighbours(directions: csr_array, count: int) -> csr_array:
    """Items × items: each unit row's cosines with its nearest other rows."""
    return vstack(list(neighbour_batches(directions, count)), "csr")


def neighbour_batches(directions: csr_array, count: int) -> Iterator[csr_array]:
    """Items meet through an inverted index. A feature that very many share links only its heaviest."""
    index = heaviest(directions.T.tocsr(), LONGEST_POSTING)
    return map_batches(
        lambda items: nearest(directions[items] @ index, items, count),
        np.arange(directions.shape[0]),
        _CELLS_FOR_EACH_ROW,
    )


def nearest(cosines: csr_array, items: NDArray[np.integer], count: int) -> csr_array:
    """Of `items`' cosines with all items, the largest with others."""
    cosines.data[cosines.indices == items.repeat(np.diff(cosines.indptr))] = 0
    near = heaviest(cosines, count)
    near.eliminate_zeros()
    return near.sorted_indices()
