"""How much of a cluster has a tag, and when that makes the tag true of it."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

TRUE_SHARE = 0.25
_ROUNDING = 1e-5


def weight_shares(members: csr_array, item_tags: csr_array) -> csr_array:
    """Clusters × tags: the share of the members' weight that has the tag."""
    totals = np.maximum(members.sum(axis=1), 1e-30)
    return csr_array((members @ item_tags).multiply(1 / totals[:, None]))


def is_true(share: NDArray[np.floating], catalogue_share: NDArray[np.floating]) -> NDArray[np.bool_]:
    """A true tag has a quarter of the cluster's weight, and more of it than of the catalogue."""
    return (share >= TRUE_SHARE - _ROUNDING) & (share > catalogue_share + _ROUNDING)
