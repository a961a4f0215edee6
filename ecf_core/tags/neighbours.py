"""Each item's nearest items, at a cost that grows with the data and not with its square."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.arrays import map_batches, row_values
from ecf_core.progress import OnProgress, Progress, silent

LONGEST_POSTING = 1000
_CELLS_FOR_EACH_ROW = 4000  # sets the size of a batch


def heaviest(array: csr_array, count: int) -> csr_array:
    """Only the `count` largest values of each row."""
    kept = np.ones(array.nnz, bool)
    for row in np.flatnonzero(np.diff(array.indptr) > count):
        kept[array.indptr[row] + np.argpartition(row_values(array, row), -count)[:-count]] = False
    starts = np.concatenate([[0], np.diff(array.indptr).clip(max=count).cumsum()]).astype(array.indptr.dtype)
    return csr_array((array.data[kept], array.indices[kept], starts), array.shape)


def neighbours(
    directions: csr_array, count: int, on_progress: OnProgress = silent, stage: str = ""
) -> csr_array:
    """Items × items: each unit row's cosines with its nearest other rows.

    Items meet through an inverted index, in which a feature that very many share links only its heaviest.
    """
    index, items = heaviest(directions.T.tocsr(), LONGEST_POSTING), np.arange(directions.shape[0])
    parts, done = [], 0
    for part in map_batches(
        lambda some: nearest(directions[some] @ index, some, count), items, _CELLS_FOR_EACH_ROW
    ):
        parts.append(part)
        on_progress(Progress(stage, done := done + part.shape[0], len(items)))
    return vstack(parts, "csr")


def nearest(cosines: csr_array, items: NDArray[np.integer], count: int) -> csr_array:
    """Of `items`' cosines with all items, the largest with others."""
    cosines.data[cosines.indices == items.repeat(np.diff(cosines.indptr))] = 0
    near = heaviest(cosines, count)
    near.eliminate_zeros()
    return near.sorted_indices()
