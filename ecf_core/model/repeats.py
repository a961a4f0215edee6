"""The path "had it before". Like any other, it is a user weight times an item weight:

user weight = (1 + PER_ODDS × the odds that a like in the data is a repeat) × faded times had × best score
item weight = (recent popularity / the highest) ** DEMAND_POWER

The user's best score through clusters sets the scale. The constants were chosen on a gift shop's orders.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecf_core.data.events import Events
from ecf_core.data.split import DAY
from ecf_core.model.history import History
from ecf_core.model.kept import kept
from ecf_core.model.model import Model

HALF_LIFE = 360 * DAY
PER_ODDS = 5
DEMAND_POWER = 0.25


class RepeatPaths(NamedTuple):
    """Each in step with the history."""

    times: NDArray[np.intp]
    user_weights: NDArray[np.float64]
    item_weights: NDArray[np.float64]


def repeat_paths(
    model: Model, user: int | None, basket: NDArray[np.integer], history: History, best_score: float
) -> RepeatPaths:
    events = model.data.events
    # A user of the same width as the array, or NumPy would first copy it.
    first, end = (0, 0) if user is None else events.users.searchsorted(np.array([user, user + 1], np.int32))
    own = events.take(np.arange(first, end))
    own = own.take(_occasions(own))
    faded = own.weights.astype(np.float64)
    if model.data.dated and own.times is not None:
        faded *= 0.5 ** ((model.last_time - own.times).clip(0) / HALF_LIFE)
    items, faded = np.concatenate([own.items, basket]), np.concatenate([faded, np.ones(len(basket))])
    voting = np.isin(items, history.items)
    places = np.searchsorted(history.items, items[voting])
    scale = (1 + PER_ODDS * _repeat_odds(model)) * (best_score or 1)
    return RepeatPaths(
        np.bincount(places, minlength=len(history)),
        scale * np.bincount(places, faded[voting], len(history)).astype(np.float64),
        (model.fallback_keys[history.items] / model.fallback_keys.max()) ** DEMAND_POWER,
    )


def _occasions(events: Events) -> NDArray[np.bool_]:
    """Marks one row for each time that an item was had, as an order may list it twice."""
    marks = np.ones(len(events), bool) if events.times is None else events.ends_pair()
    if events.times is not None:
        marks[:-1] |= np.diff(events.times) != 0
    return marks


@kept
def _repeat_odds(model: Model) -> float:
    return float(np.count_nonzero(_occasions(model.data.events)) / model.data.likes.nnz - 1)
