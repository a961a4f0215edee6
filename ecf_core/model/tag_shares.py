"""How much of a cluster has a tag, and when that makes the tag true of it."""

from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.model.forest import Forest

TRUE_SHARE = 0.25
_ROUNDING = 1e-5


class TagShare(NamedTuple):
    tag: str
    share: float
    true: bool


def weight_shares(members: csr_array, item_tags: csr_array) -> csr_array:
    """Clusters × tags: the share of the members' weight that has the tag."""
    totals = np.maximum(members.sum(axis=1), 1e-30)
    return csr_array((members @ item_tags).multiply(1 / totals[:, None]))


def is_true(
    share: NDArray[np.floating], catalogue_share: NDArray[np.floating], least: float = TRUE_SHARE
) -> NDArray[np.bool_]:
    """A true tag has a quarter of the cluster's weight, and more of it than of the catalogue."""
    return (share >= least - _ROUNDING) & (share > catalogue_share + _ROUNDING)


def label_shares(data: Dataset, forest: Forest, clusters: NDArray[np.integer]) -> list[list[TagShare]]:
    """These clusters' labels. The `paper` recipe's may hold tags that are not true."""
    labels, tags = [forest.labels[cluster] for cluster in clusters], data.label_tags
    if not (names := list(chain.from_iterable(labels))):
        return [[] for _ in labels]
    rows, columns = np.arange(len(labels)).repeat(list(map(len, labels))), tags.names.get_indexer(names)
    shares = weight_shares(forest.members[clusters], tags.items)[rows, columns].clip(0, 1)
    usual = np.bincount(tags.items.indices, minlength=len(tags.names))[columns] / len(data.items)
    found = map(TagShare, names, shares.tolist(), is_true(shares, usual).tolist())
    return [list(islice(found, len(label))) for label in labels]
