"""The path "had it before": how likely someone is to want one of their own likes again."""

import numpy as np
from numpy.typing import NDArray

from ecf_core.model.history import History
from ecf_core.model.model import Model

HALF_LIFE = 120 * 86_400  # seconds
STRENGTH = 1.0


def times_had(
    model: Model, user: int | None, basket: NDArray[np.integer], history: History
) -> tuple[NDArray, NDArray]:
    """For each like: how many times it was had, and the same with older times counting for less."""
    data, events = model.data, model.data.events
    rows = (
        slice(0)
        if user is None
        else slice(*np.searchsorted(events.users, np.array([user, user + 1], np.int32)))
    )
    items, weights = events.items[rows], events.weights[rows].astype(np.float64)
    if data.dated and events.times is not None:
        weights *= 0.5 ** ((model.last_time - events.times[rows]) / HALF_LIFE)
    items, weights = np.concatenate([items, basket]), np.concatenate([weights, np.ones(len(basket))])
    kept = np.isin(items, history.items)
    places = np.searchsorted(history.items, items[kept])
    return np.bincount(places, minlength=len(history)), np.bincount(places, weights[kept], len(history))


def repeat_weights(recent_times: NDArray[np.float64], cluster_scores: NDArray[np.float64]) -> NDArray:
    """The user weight of each like's own path."""
    return STRENGTH * recent_times * (cluster_scores.max() or 1)
