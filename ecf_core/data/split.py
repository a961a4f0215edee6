"""Hold out likes to measure accuracy on."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import indicator

# Enough for tight error bars. There is no refit, so every further row would be lost to training.
MOST_TESTED_USERS = 10_000


def hold_out(
    likes: csr_array, share: float, times: NDArray[np.float64] | None = None, seed: int = 0
) -> csr_array:
    """About `share` of each user's likes: the latest if `times` are given, else random ones.

    A user's or an item's last remaining like is never taken.
    """
    random = np.random.default_rng(seed)
    sizes = np.diff(likes.indptr)
    tested = np.sort(random.permutation(np.flatnonzero(sizes > 1))[:MOST_TESTED_USERS])
    quota = np.zeros_like(sizes)
    # Rounding at random keeps the share right where histories are short.
    quota[tested] = np.minimum(sizes[tested] * share + random.random(len(tested)), sizes[tested] - 1)

    users = np.flatnonzero(quota).repeat(sizes[quota > 0])
    entries = likes.indptr[users] + np.arange(len(users)) - np.searchsorted(users, users)
    luck = random.random(len(entries))
    entries = entries[np.lexsort((luck, users) if times is None else (luck, -times[entries], users))]
    chosen = np.arange(len(users)) - np.searchsorted(users, users) < quota[users]
    users, items = users[chosen], likes.indices[entries[chosen]]

    _, first, held = np.unique(items, return_index=True, return_counts=True)
    returned = first[held == likes.sum(axis=0)[items[first]]]
    return indicator(np.delete(users, returned), np.delete(items, returned), likes.shape)
