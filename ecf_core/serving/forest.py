"""The model that every recipe produces."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.data.dataset import row_entries, row_values, unit_rows
from ecf_core.serving.ranking import best_first

UserRule = Literal["mean_relu", "sum_sigmoid"]
USERS_AT_ONCE = 8192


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
        lengths = np.diff(histories.indptr)[:, None]
        total = histories @ self.votes
        if self.user_rule == "mean_relu":
            strength = np.maximum(total, 0) / np.maximum(lengths, 1).astype(np.float32)
        else:
            strength = (1 + np.tanh(total / 2)) / 2 * (lengths > 0)
        by_tree = total.reshape(len(total), self.trees, -1)
        joined = by_tree >= np.partition(by_tree, -self.top_n)[..., -self.top_n, None]
        return strength * (joined.reshape(total.shape) & (self.sizes > 0))

    def sparse_user_weights(self, histories: csr_array) -> csr_array:
        """`user_weights` for any number of users."""
        firsts = range(0, histories.shape[0], USERS_AT_ONCE)
        return vstack([csr_array(self.user_weights(histories[i : i + USERS_AT_ONCE])) for i in firsts], "csr")

    def scores(self, user_weights: NDArray[np.floating]) -> NDArray[np.float64]:
        """Eq. 1, users × items. In double precision, so that an explanation's paths add up to it."""
        return np.ascontiguousarray((self._precise_item_weights @ user_weights.T.astype(np.float64)).T)

    @cached_property
    def _precise_item_weights(self) -> csr_array:
        return self.item_weights.astype(np.float64)
