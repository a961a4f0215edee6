"""Find one model's clusters in another, by their members."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import unit_rows
from ecf_core.model.model import Model

SAME_CLUSTER_COSINE = 0.7


def member_cosines(first: Model, second: Model, clusters: NDArray[np.integer]) -> csr_array:
    """These clusters of `first` × all of `second`: the cosine of their weights, over the shared items."""
    items = first.data.items.intersection(second.data.items)
    ours = first.forest.members[clusters][:, first.data.items.get_indexer(items)]
    theirs = second.forest.members[:, second.data.items.get_indexer(items)]
    return unit_rows(ours) @ unit_rows(theirs).T


def successors(first: Model, second: Model, clusters: list[int]) -> dict[int, int]:
    """The number in `second` of each of these clusters that persists there. No two get the same one."""
    cosines = member_cosines(first, second, np.array(clusters, int)).tocoo()
    found: dict[int, int] = {}
    close = np.flatnonzero(cosines.data >= SAME_CLUSTER_COSINE)
    for pair in close[np.argsort(-cosines.data[close], kind="stable")]:
        old, new = clusters[cosines.row[pair]], int(cosines.col[pair])
        if old not in found and new not in found.values():
            found[old] = new
    return found
