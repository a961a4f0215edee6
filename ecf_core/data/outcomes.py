"""What a log comes to: which likes still stand, and which dislikes."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.events import DISLIKE, LIKE, RETURN, WITHDRAWAL, Events
from ecf_core.data.lookups import looked_up

Mask = NDArray[np.bool_]


def in_pair_order(rows: Events) -> Events:
    """By user, item and time. At one time a like follows a dislike, and a return follows both."""
    item_bits, row_bits = int(rows.items.max(initial=0)).bit_length(), len(rows).bit_length()
    keys = rows.users.astype(np.int64)
    keys <<= item_bits
    keys |= rows.items
    if int(rows.users.max(initial=0)).bit_length() + item_bits + row_bits < 64:
        # Sorting keys that end in their row's number is five times faster than argsort.
        keys <<= row_bits
        keys |= np.arange(len(rows), dtype=np.int32)
        keys.sort()
        order = np.bitwise_and(keys, (1 << row_bits) - 1, out=np.empty(len(keys), np.int32), casting="unsafe")
        keys >>= row_bits
    else:
        order = np.argsort(keys, kind="stable").astype(np.int32)
        keys = keys[order]

    repeats = np.flatnonzero(keys[1:] == keys[:-1])
    if rows.times is not None:  # a file is mostly in order of time already
        repeats = repeats[rows.times[order[repeats]] >= rows.times[order[repeats + 1]]]
    places = _spans(keys, keys[repeats])
    tied = rows.take(order[places])
    ties = [tied.amounts, tied.baskets, tied.weights, tied.weights == RETURN, tied.times, keys[places]]
    order[places] = order[places][np.lexsort([key for key in ties if key is not None])]
    del keys
    with ThreadPoolExecutor(2) as pool:
        return Events(
            **dict(
                zip(
                    rows.arrays,
                    pool.map(lambda array: looked_up(array, order), rows.arrays.values()),
                    strict=True,
                )
            )
        )


def _spans(keys: NDArray[np.integer], chosen: NDArray[np.integer]) -> NDArray[np.intp]:
    """Every place in the sorted `keys` that holds one of the sorted `chosen`."""
    chosen = chosen[np.diff(chosen, prepend=-1) != 0]
    starts = np.searchsorted(keys, chosen)
    sizes = np.searchsorted(keys, chosen, "right") - starts
    return np.arange(sizes.sum()) + (starts - sizes.cumsum() + sizes).repeat(sizes)


def standing(rows: Events) -> tuple[Mask, Mask]:
    """Which of the sorted rows are likes that nothing took back, and which are a pair's final dislike."""
    likes, dislikes, ends = rows.weights > 0, rows.weights == DISLIKE, rows.ends_pair()
    is_alone = ends & np.roll(ends, 1)
    if not (contested := ~likes & ~is_alone).any():
        return likes, dislikes
    pairs = ends.cumsum(dtype=np.int32) - ends
    places = _spans(pairs, pairs[contested])
    pair, weights = pairs[places], rows.weights[places]

    amounts = 1.0 if rows.amounts is None else rows.amounts[places].astype(float)
    balance = pd.Series(amounts * ((weights == LIKE) * 1 - (weights == RETURN))).groupby(pair).cumsum()
    # A return of something bought before the log began must not count against a later purchase.
    kept = (balance - balance.groupby(pair).cummin().clip(upper=0)).to_numpy()
    cancels = (weights == DISLIKE) | (weights == WITHDRAWAL) | ((weights == RETURN) & (kept < 1e-6))

    def last(chosen: Mask) -> NDArray[np.intp]:
        return pd.Series(np.where(chosen, places, -1)).groupby(pair).transform("max").to_numpy()

    cancelled, liked, disliked = last(cancels), last(weights == LIKE), last(weights == DISLIKE)
    # Only a whole like undoes a dislike or a return: one more view does not.
    likes[places] &= (places > cancelled) & ((cancelled < 0) | (liked > cancelled))
    dislikes[places] = (places == disliked) & (disliked > liked)
    return likes, dislikes


def k_core(likes: csr_array, k: int) -> tuple[Mask, Mask]:
    """The users and items left when those with under `k` likes are dropped, again and again."""
    items = np.ones(likes.shape[1], bool)
    while True:
        users = likes @ items.astype(np.float32) >= k
        if (items == (kept := items & (users.astype(np.float32) @ likes >= k))).all():
            return users, items
        items = kept
