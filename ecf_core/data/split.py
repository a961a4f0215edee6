"""Ways to hold likes out: from a date on, each user's latest basket, or at random."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import indicator
from ecf_core.data.events import Events

DAY = 86_400
MOST_TESTED_USERS = 10_000  # enough for tight error bars


def some_users(users: NDArray[np.integer], random: np.random.Generator) -> NDArray[np.integer]:
    return np.sort(random.permutation(users)[:MOST_TESTED_USERS])


def calendar_cut(times: NDArray[np.float64], share: float) -> float:
    """The moment that about `share` of the times follow: that day's midnight, unless twice as many would."""
    moment = float(np.quantile(times, 1 - share, method="higher"))
    midnight = moment // DAY * DAY
    return midnight if (times >= midnight).mean() <= 2 * share else moment


def latest_baskets(events: Events, n_users: int, seed: int = 0) -> NDArray[np.bool_]:
    """Marks the whole of the latest basket, for users who have an earlier one.

    A basket is the likes of one moment, and all that share an order or session with them.
    """
    users, times = events.users, events.times
    assert times is not None
    first, start = np.full(n_users, np.inf), np.full(n_users, -np.inf)
    np.minimum.at(first, users, times)
    np.maximum.at(start, users, times)
    if events.baskets is not None:
        orders = events.baskets ^ users  # two users may use one order number
        latest = np.isin(orders, orders[(times == start[users]) & (events.baskets != 0)])
        np.minimum.at(start, users[latest], times[latest])
    tested = np.zeros(n_users, bool)
    tested[some_users(np.flatnonzero(first < start), np.random.default_rng(seed))] = True
    return tested[users] & (times >= start[users])


def events_of(events: Events, likes: csr_array) -> NDArray[np.bool_]:
    """Marks every event of these likes, so that no repeat of one stays behind."""
    marks = (np.diff(likes.indptr) > 0)[events.users]
    if marks.any():
        marks[marks] = likes[events.users[marks], events.items[marks]] > 0
    return marks


def hold_out(likes: csr_array, share: float, seed: int = 0) -> csr_array:
    """About `share` of each user's likes, at random. A user's or an item's last like is never taken."""
    random = np.random.default_rng(seed)
    sizes = np.diff(likes.indptr)
    tested = some_users(np.flatnonzero(sizes > 1), random)
    quota = np.zeros_like(sizes)
    # Rounding at random keeps the share right where histories are short.
    quota[tested] = np.minimum(sizes[tested] * share + random.random(len(tested)), sizes[tested] - 1)

    users = np.flatnonzero(quota).repeat(sizes[quota > 0])
    places = np.arange(len(users)) - np.searchsorted(users, users)
    entries = (likes.indptr[users] + places)[np.lexsort((random.random(len(users)), users))]
    chosen = places < quota[users]
    users, items = users[chosen], likes.indices[entries[chosen]]

    _, first, held = np.unique(items, return_index=True, return_counts=True)
    returned = first[held == likes.sum(axis=0)[items[first]]]
    return indicator(np.delete(users, returned), np.delete(items, returned), likes.shape)
