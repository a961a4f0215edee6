"""A steering worked out for one model, as arrays over its clusters and items."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import gather_rows, row_entries
from ecf_core.model.arguments import report_unknown, several
from ecf_core.model.model import Model
from ecf_core.model.ranking import ranking_keys
from ecf_core.model.steering import Steering

CLUSTER = "cluster"


@dataclass(frozen=True, eq=False)
class Rules:
    model: Model
    repeats: bool
    factors: NDArray[np.float64]  # for each cluster
    boosts: NDArray[np.float64] | None  # for each item
    dropped: NDArray[np.intp]
    barred: NDArray[np.intp]  # the items that may not be listed
    cluster_cap: int | None
    column_caps: dict[str, tuple[csr_array, int]]  # items × values, and the most items with one value
    id_lists: dict[str, tuple[str, ...]]  # by role, the lists that may name items which the model lacks

    @classmethod
    def of(cls, model: Model, steering: Steering) -> "Rules":
        caps = {name: min(most, len(model.item_ids)) for name, most in steering.caps.items()}
        allowed, denied = (
            (None if steering.allow is None else several(steering.allow)),
            several(steering.deny),
        )
        return cls(
            model,
            steering.repeats,
            _factors(model, steering),
            _boosts(model, steering),
            np.array([model.data.item_number(item) for item in several(steering.drop)], np.intp),
            np.flatnonzero(~_permitted(model, steering, allowed, denied)),
            caps.get(CLUSTER),
            {name: (model.columns.values(name), most) for name, most in caps.items() if name != CLUSTER},
            {
                "the allow list": allowed or (),
                "the deny list": denied,
                "the boosts": several(list(steering.boost_items)),
            },
        )

    @property
    def capped(self) -> bool:
        return bool(self.cluster_cap or self.column_caps)

    def boosted(self, scores: NDArray[np.float64]) -> NDArray[np.float64]:
        return scores if self.boosts is None else scores * self.boosts

    def keys(self, boosted_scores: NDArray[np.float64]) -> NDArray[np.float64]:
        """What lists are ordered by; minus infinity for an item that may not be listed."""
        keys = ranking_keys(boosted_scores, self.boosted(self.model.fallback_keys))
        keys[..., self.barred] = -np.inf
        return keys

    def report_unknown(self, history: tuple[str, ...] = ()) -> None:
        for role, ids in {"the history": history, **self.id_lists}.items():
            report_unknown(self.model.unknown_items(ids), ids, "item", role)


class CapCounter:
    """Counts the items of one list against the caps."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._room = {
            name: np.full(values.shape[1], most) for name, (values, most) in rules.column_caps.items()
        }
        self._by_group: Counter[int] = Counter()

    def with_room(self, items: NDArray[np.intp]) -> NDArray[np.intp]:
        """Without those that the caps on columns already keep out."""
        for name, (values, _) in self._rules.column_caps.items():
            owners, held, _ = gather_rows(values, items)
            items = np.delete(items, owners[self._room[name][held] == 0])
        return items

    def admit(self, item: int, cluster: int | None = None) -> str | None:
        """Counts the item, or returns the name of the cap that it would break. Near-twins count as one."""
        rules = self._rules
        held = {name: row_entries(values, item) for name, (values, _) in rules.column_caps.items()}
        if full := [name for name, values in held.items() if not self._room[name][values].all()]:
            return full[0]
        if rules.cluster_cap and cluster is not None:
            if self._by_group[group := rules.model.groups[cluster]] == rules.cluster_cap:
                return CLUSTER
            self._by_group[group] += 1
        for name, values in held.items():
            self._room[name][values] -= 1
        return None


def _factors(model: Model, steering: Steering) -> NDArray[np.float64]:
    factors = np.ones(model.forest.n_clusters)
    for cluster, factor in steering.clusters.items():
        number = model.cluster_number(cluster)
        factors[model.groups == model.groups[number] if steering.twins else number] = factor
    return factors


def _boosts(model: Model, steering: Steering) -> NDArray[np.float64] | None:
    if not (steering.boost_items or steering.boost_tags):
        return None
    boosts = np.ones(len(model.item_ids))
    for item, factor in steering.boost_items.items():
        boosts[model.known_items([str(item)])] *= factor
    for tag, factor in steering.boost_tags.items():
        boosts[model.columns.has_tag(tag)] *= factor
    return boosts


def _permitted(
    model: Model, steering: Steering, allowed: tuple[str, ...] | None, denied: tuple[str, ...]
) -> NDArray[np.bool_]:
    def having(tags: Iterable[str]) -> list[NDArray[np.bool_]]:
        return [model.columns.has_tag(tag) for tag in tags]

    permitted = np.full(len(model.item_ids), allowed is None)
    permitted[model.known_items(allowed or ())] = True
    permitted[model.known_items(denied)] = False
    for has_tag in having(steering.require_tags):
        permitted &= has_tag
    for has_tag in having(steering.exclude_tags):
        permitted &= ~has_tag
    if steering.any_tags:
        permitted &= np.any(having(steering.any_tags), axis=0)
    for column, (least, most) in steering.ranges.items():
        numbers = model.columns.numbers(column)
        permitted &= numbers >= (-np.inf if least is None else least)
        permitted &= numbers <= (np.inf if most is None else most)
    return permitted
