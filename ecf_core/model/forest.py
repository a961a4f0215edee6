"""The model that every recipe produces."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from types import ModuleType
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.arrays import (
    Result,
    best_first,
    map_batches,
    nth_largest,
    positive_part,
    row_entries,
    row_values,
    unit_rows,
)
from ecf_core.model.ranking import ranking_keys, top_lists
from ecf_core.model.votes import Votes

UserRule = Literal["mean_relu", "sum_sigmoid"]
Array = Any  # NumPy's or torch's
NthLargest = Callable[[Array, int], Array]


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """A history is a row of recency ranks: 1 for the latest likes, and so for all of a plain basket."""

    memberships: csr_array  # items × clusters, never negative
    trend: NDArray[np.float32]  # a factor for each item; 1 without dates
    voting: Votes
    labels: list[list[str]]  # each cluster's tags, best first
    tree_of: NDArray[np.integer]  # for each cluster
    top_n: int
    user_rule: UserRule

    @classmethod
    def from_tables(
        cls,
        memberships: csr_array,
        votes: NDArray[np.float32],
        labels: list[list[str]],
        trees: int,
        top_n: int,
        user_rule: UserRule,
    ) -> "Forest":
        """A forest of equal trees with no recency or trend, whose votes are items × clusters."""
        trend, tree_of = np.ones(len(votes), np.float32), np.arange(trees).repeat(len(labels) // trees)
        return cls(memberships, trend, Votes.from_table(votes), labels, tree_of, top_n, user_rule)

    @property
    def n_clusters(self) -> int:
        return len(self.labels)

    @property
    def trees(self) -> int:
        return int(self.tree_of.max()) + 1

    @cached_property
    def item_weights(self) -> csr_array:
        """Items × clusters: memberships times trend. These make the scores."""
        weights = self.memberships.copy()
        weights.data *= self.trend.repeat(np.diff(weights.indptr))
        return weights

    @cached_property
    def members(self) -> csr_array:
        """Clusters × items: the memberships."""
        return self.memberships.T.tocsr()

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.memberships.indices, minlength=self.n_clusters)

    @cached_property
    def popularity_cluster(self) -> int | None:
        """On thin data, one cluster is no taste but all that is widely liked. It alone has no centre."""
        centres = self.voting.centres
        found = np.flatnonzero([] if centres is None else ~centres.any(1) & (self.sizes > 0))
        return int(found[0]) if len(found) else None

    @cached_property
    def item_directions(self) -> csr_array:
        """Unit rows whose products say how alike two items' clusters are."""
        return unit_rows(self.memberships.sqrt())

    def heaviest_members(self, cluster: int | np.integer, count: int) -> NDArray[np.integer]:
        return row_entries(self.members, cluster)[best_first(row_values(self.members, cluster), count)]

    def user_weights(self, histories: csr_array) -> NDArray[np.float32]:
        """Users × clusters: the pooled votes of each history, kept for the best clusters of each tree."""
        return self._apply_rule(self.voting.totals(histories), histories, np, nth_largest)

    def sparse_user_weights(self, histories: csr_array) -> csr_array:
        """`user_weights` for any number of users."""
        return vstack(list(self.user_weight_batches(histories)), "csr")

    def user_weight_batches(self, histories: csr_array) -> Iterator[csr_array]:
        return self._for_user_weights(positive_part, histories)

    def audience_sizes(self, histories: csr_array, cores: int) -> NDArray[np.intp]:
        """For each cluster, how many users have it among their `cores` strongest."""
        count = partial(count_cores, cores=cores, nth_largest=nth_largest)
        return reduce(np.add, self._for_user_weights(count, histories))

    def top_lists(
        self, histories: csr_array, seen: csr_array, fallback: NDArray[np.float64], k: int
    ) -> NDArray[np.intp]:
        """Users × k item numbers, best first."""
        return top_lists(lambda users: self.ranking_keys(histories[users], fallback), seen, k)

    def ranking_keys(self, histories: csr_array, fallback: NDArray[np.float64]) -> NDArray[np.float64]:
        return ranking_keys(self.scores(self.user_weights(histories)), fallback)

    def scores(self, user_weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """Eq. 1, users × items. In double precision, so that an explanation's paths add up to it."""
        return (self._precise_item_weights @ np.ascontiguousarray(user_weights.T, np.float64)).T

    def votes_of(
        self, items: NDArray[np.integer], ranks: NDArray[np.number], clusters: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        """Likes × clusters: how hard each like, at its recency rank, pulls the user to each cluster."""
        return self.voting.of(items, ranks, clusters)

    def _apply_rule(
        self, total: Array, histories: csr_array, xp: ModuleType, nth_largest: NthLargest
    ) -> Array:
        """From summed votes to user weights. `xp` is NumPy or torch, whichever holds `total`."""
        lengths = xp.asarray(np.diff(histories.indptr)[:, None].astype(np.float32), device=total.device)
        if self.user_rule == "mean_relu":
            weights = total.clip(0)
            weights /= lengths.clip(1)
        else:
            weights = (1 + xp.tanh(total / 2)) / 2 * (lengths > 0)
        for tree in self._large_trees:
            weights[:, tree] *= total[:, tree] >= nth_largest(total[:, tree], self.top_n)
        weights[:, self._empty_clusters] = 0
        return weights

    @cached_property
    def _empty_clusters(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.sizes == 0)

    @cached_property
    def _large_trees(self) -> list[slice | NDArray[np.intp]]:
        """The clusters of each tree that has more than a user may join. A slice saves two copies."""
        trees = (np.flatnonzero(self.tree_of == tree) for tree in range(self.trees))
        large = (tree for tree in trees if len(tree) > self.top_n)
        return [slice(tree[0], tree[-1] + 1) if np.ptp(tree) < len(tree) else tree for tree in large]

    def _for_user_weights(self, work: Callable[[Array], Result], histories: csr_array) -> Iterator[Result]:
        users = np.arange(histories.shape[0])
        return map_batches(lambda some: work(self.user_weights(histories[some])), users, self.n_clusters)

    @cached_property
    def _precise_item_weights(self) -> csr_array:
        return self.item_weights.astype(np.float64)


def count_cores(user_weights: Array, cores: int, nth_largest: NthLargest) -> Array:
    least = nth_largest(user_weights, min(cores, user_weights.shape[1]))
    return ((user_weights >= least) & (user_weights > 0)).sum(0)
