"""Whom a question is about: a user, a history or both, under some rules."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import row_entries
from ecf_core.data.dataset import Id, id_text
from ecf_core.model.arguments import several
from ecf_core.model.history import History, as_rows
from ecf_core.model.model import Model
from ecf_core.model.repeats import RepeatPaths, repeat_paths
from ecf_core.model.rules import Rules
from ecf_core.model.steering import Steering

AnySteering = Steering | Mapping[str, Any] | None
NO_ITEMS = np.empty(0, np.intp)


@dataclass(frozen=True, eq=False)
class Query:
    """Everything is worked out when it is first needed."""

    rules: Rules
    user: str | None = None
    user_number: int | None = None  # None also for a user whom the model does not know
    given: tuple[str, ...] = ()  # the ids of the history: one basket, later than the user's own likes

    @property
    def model(self) -> Model:
        return self.rules.model

    @property
    def unknown_user(self) -> bool:
        return self.user is not None and self.user_number is None

    @property
    def unknown_items(self) -> list[str]:
        """Of the history and of the rules."""
        return self.model.unknown_items(sum(self.rules.id_lists.values(), self.given))

    @cached_property
    def basket(self) -> NDArray[np.intp]:
        return self.model.known_items(self.given) if self.given else NO_ITEMS

    @cached_property
    def likes(self) -> History:
        return History.of_user(self.model.data, self.user_number).followed_by(self.basket)

    @cached_property
    def history(self) -> History:
        """The likes that vote."""
        return self.likes.without(self.rules.dropped)

    @cached_property
    def seen(self) -> NDArray[np.integer]:
        """The likes and dislikes that keep an item off the list."""
        user, liked = self.user_number, self.likes.items
        disliked = NO_ITEMS if user is None else row_entries(self.model.data.dislikes, user)
        if self.rules.repeats:
            return np.setdiff1d(np.concatenate([liked, disliked]), self.history.items)
        return np.concatenate([liked, disliked])

    @cached_property
    def user_weights(self) -> NDArray[np.float64]:
        row = as_rows([self.history], len(self.model.item_ids))
        return self.model.forest.user_weights(row)[0] * self.rules.factors

    @cached_property
    def cluster_scores(self) -> NDArray[np.float64]:
        """The sum of each item's paths through clusters."""
        return self.model.forest.scores(self.user_weights[None])[0]

    @cached_property
    def repeat_paths(self) -> RepeatPaths:
        return repeat_paths(
            self.model, self.user_number, self.basket, self.history, self.cluster_scores.max()
        )

    @cached_property
    def scores(self) -> NDArray[np.float64]:
        scores = self.cluster_scores
        if self.rules.repeats:
            scores = scores.copy()
            scores[self.history.items] += self.repeat_paths.user_weights * self.repeat_paths.item_weights
        return self.rules.boosted(scores)

    @cached_property
    def keys(self) -> NDArray[np.float64]:
        """What lists are ordered by; minus infinity for an item that may not be listed."""
        keys = self.rules.keys(self.scores)
        keys[self.seen] = -np.inf
        return keys

    def repeat_place(self, item: int) -> int | None:
        """Where an item is in the history, if it has the path "had it before"."""
        places = np.flatnonzero(self.history.items == item) if self.rules.repeats else NO_ITEMS
        return int(places[0]) if len(places) else None


def make_query(
    model: Model, user: Id | None = None, history: Iterable[Id] | None = None, steering: AnySteering = None
) -> Query:
    """An unknown user or item is no error here: the query says which there were."""
    rules, given = Rules.of(model, Steering.of(steering)), () if history is None else several(history)
    if user is None:
        return Query(rules, given=given)
    user, users = id_text(user), model.data.users
    return Query(rules, user, users.get_loc(user) if user in users else None, given)


def score_together(queries: list[Query]) -> None:
    """Works out `user_weights` and `cluster_scores` for queries under the same rules, far sooner."""
    model, rules = queries[0].model, queries[0].rules
    rows = as_rows([query.history for query in queries], len(model.item_ids))
    weights = model.forest.user_weights(rows) * rules.factors
    scores = np.ascontiguousarray(model.forest.scores(weights))
    for query, its_weights, its_scores in zip(queries, weights, scores, strict=True):
        vars(query).update(user_weights=its_weights, cluster_scores=its_scores)
