"""Whom a question is about: a known user or a bare history, steered or not."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import indicator, row_entries
from ecf_core.data.dataset import Id, id_text
from ecf_core.errors import EcfError
from ecf_core.model.id_lists import known_items
from ecf_core.model.model import Model
from ecf_core.model.ranking import ranking_keys
from ecf_core.model.steering import Steering


@dataclass(frozen=True, eq=False)
class Query:
    model: Model
    user: str | None
    history: NDArray[np.integer]  # the liked items that vote
    seen: NDArray[np.integer]  # also the disliked and the dropped
    user_weights: NDArray[np.float64]
    permitted: NDArray[np.bool_]

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        return self.model.forest.scores(self.user_weights[None])[0]

    @cached_property
    def keys(self) -> NDArray[np.float64]:
        """What lists are ordered by; minus infinity for an item that may not be listed."""
        keys = np.where(self.permitted, ranking_keys(self.scores, self.model.fallback_keys), -np.inf)
        keys[self.seen] = -np.inf
        return keys


def make_query(
    model: Model,
    user: Id | None = None,
    history: Iterable[Id] | None = None,
    steering: Steering | None = None,
) -> Query:
    data, steering = model.data, steering or Steering()
    if user is not None and history is None:
        number = data.user_number(user)
        user, liked = id_text(user), row_entries(data.likes, number)
        seen = np.concatenate([liked, row_entries(data.dislikes, number)])
    elif history is not None and user is None:
        liked = seen = known_items(data, history, "the history")
    else:
        raise EcfError("Give a user or a history, and not both.")
    if dropped := steering.dropped(data):
        liked = np.setdiff1d(liked, dropped)
    weights = model.forest.user_weights(indicator(np.zeros_like(liked), liked, (1, len(data.items))))[0]
    return Query(model, user, liked, seen, weights * steering.factors(model), steering.permitted(data))
