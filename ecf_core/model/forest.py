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

UserRule = Literal["mean_relu", "sum_sigmoid"]
Array = Any  # NumPy's or torch's
NthLargest = Callable[[Array, int], Array]


@dataclass(frozen=True, eq=False, repr=False)
class Forest:
    """Cluster numbers run through the trees in turn."""

    item_weights: csr_array  # items × clusters, never negative
    votes: NDArray[np.float32]  # items × clusters: how liking the item pulls a user to the cluster, or away
    labels: list[list[str]]  # each cluster's tags, best first
    trees: int
    top_n: int
    user_rule: UserRule

    @property
    def n_clusters(self) -> int:
        return len(self.labels)

    @cached_property
    def members(self) -> csr_array:
        """Clusters × items."""
        return self.item_weights.T.tocsr()

    @cached_property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.item_weights.indices, minlength=self.n_clusters)

    @cached_property
    def cluster_similarity(self) -> NDArray[np.float32]:
        """Clusters × clusters, from 0 to 1: the cosine of their members' weights."""
        directions = unit_rows(self.members)
        return (directions @ directions.T).toarray()

    @cached_property
    def item_directions(self) -> csr_array:
        """Unit rows whose products say how alike two items' clusters are."""
        return unit_rows(self.item_weights.sqrt())

    def heaviest_members(self, cluster: int | np.integer, count: int) -> NDArray[np.integer]:
        return row_entries(self.members, cluster)[best_first(row_values(self.members, cluster), count)]

    def user_weights(self, histories: csr_array) -> NDArray[np.float32]:
        """Users × clusters: the pooled votes of each 0/1 history, kept for the best clusters of each tree."""
        return self._apply_rule(histories @ self.votes, histories, np, nth_largest)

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

    def paths(self, user_weights: NDArray[np.float64], items: NDArray[np.integer]) -> NDArray[np.float64]:
        """Eq. 3 for one user, items × clusters: each row adds up to that item's score."""
        return self.item_weights[items].toarray() * user_weights

    def vote_shares(self, history: NDArray[np.integer], clusters: NDArray[np.integer]) -> NDArray[np.float64]:
        """History × clusters: each item's share of the votes behind a user weight, so columns add up to 1."""
        votes = self.votes[history].take(clusters, 1).astype(np.float64)
        votes[:, votes.sum(0) == 0] = 1
        return votes / votes.sum(0)

    def _apply_rule(
        self, total: Array, histories: csr_array, xp: ModuleType, nth_largest: NthLargest
    ) -> Array:
        """From summed votes to user weights. `xp` is NumPy or torch, whichever holds `total`."""
        lengths = xp.asarray(np.diff(histories.indptr)[:, None].astype(np.float32), device=total.device)
        if self.user_rule == "mean_relu":
            strength = total.clip(0) / lengths.clip(1)
        else:
            strength = (1 + xp.tanh(total / 2)) / 2 * (lengths > 0)
        by_tree = strength.reshape(-1, self.n_clusters // self.trees)
        crowded = xp.count_nonzero(by_tree, 1) > self.top_n
        rivals = total.reshape(by_tree.shape)[crowded]
        by_tree[crowded] *= rivals >= nth_largest(rivals, self.top_n)
        return by_tree.reshape(total.shape) * xp.asarray(self.sizes > 0, device=total.device)

    def _for_user_weights(self, work: Callable[[Array], Result], histories: csr_array) -> Iterator[Result]:
        users = np.arange(histories.shape[0])
        return map_batches(lambda some: work(self.user_weights(histories[some])), users, self.n_clusters)

    @cached_property
    def _precise_item_weights(self) -> csr_array:
        return self.item_weights.astype(np.float64)


def count_cores(user_weights: Array, cores: int, nth_largest: NthLargest) -> Array:
    least = nth_largest(user_weights, min(cores, user_weights.shape[1]))
    return ((user_weights >= least) & (user_weights > 0)).sum(0)
