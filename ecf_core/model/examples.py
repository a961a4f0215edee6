"""Ready starting points for someone who does not know the data yet."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import best_first
from ecf_core.model.broad_tastes import broad_taste_of, like_parts
from ecf_core.model.browse import broad_tastes
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.search import words

READABLE_HISTORY = 30
USERS_CONSIDERED = 500


class _Taste(NamedTuple):
    name: str
    clusters: NDArray[np.bool_]
    items: list[str]


def example_users(model: Model, count: int = 4) -> dict[str, str]:
    """By broad taste: a clear fan of it, among users whose history is short enough to read."""
    users = best_first(-abs(np.diff(model.data.likes.indptr) - READABLE_HISTORY), USERS_CONSIDERED)
    likes, weights = model.data.likes[users], model.forest.user_weights(model.data.histories[users])
    examples = {}
    for taste in _varied_tastes(model)[:count]:
        in_history = likes @ (like_parts(model.forest) @ taste.clusters) / (np.diff(likes.indptr) + 5)
        in_profile = weights @ taste.clusters / weights.sum(1).clip(1e-30)
        examples[taste.name] = model.data.users[users[(in_profile * in_history).argmax()]]
    return examples


def example_histories(model: Model, count: int = 4) -> dict[str, list[str]]:
    """By broad taste: three of its best-known items."""
    return {taste.name: taste.items[:3] for taste in _varied_tastes(model)[:count]}


@kept
def _varied_tastes(model: Model) -> list[_Taste]:
    """The largest first, but a name that repeats an earlier word, or needs an example, goes to the end."""
    table, used, repeats = broad_tastes(model), {"like"}, []
    for name in words(table["name"]):
        repeats.append(not used.isdisjoint(name))
        used.update([] if repeats[-1] else name)
    tastes = broad_taste_of(model)["broad_taste"].to_numpy()
    rows = table.iloc[np.argsort(repeats, kind="stable")].itertuples()
    return [_Taste(row.name, tastes == row.broad_taste, row.best_known_items) for row in rows]
