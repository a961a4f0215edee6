"""How liking an item pulls a user towards each cluster, or away from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import dense_block


@dataclass(frozen=True, eq=False, repr=False)
class Votes:
    """Items × clusters, kept as a low-rank part and a sparse part. A like of recency rank n votes

    n ** -decay[0] * vectors[item] @ centres[cluster]  +  n ** -decay[1] * direct[item, cluster].
    """

    vectors: NDArray[np.float32]  # items × dimensions
    centres: NDArray[np.float32] | None  # clusters × dimensions; None if each dimension is a cluster
    direct: csr_array  # items × clusters
    decay: tuple[float, float] = (0.0, 0.0)

    @classmethod
    def from_table(cls, table: NDArray[np.float32]) -> "Votes":
        """From a cell for every item and cluster, as the `paper` recipe and format 2 runs have."""
        return cls(table, None, csr_array(table.shape, dtype=np.float32))

    def of(
        self, items: NDArray[np.integer], ranks: NDArray[np.number], clusters: NDArray[np.integer]
    ) -> NDArray[np.float64]:
        """Likes × clusters."""
        if self.centres is None:
            low_rank = self.vectors[np.ix_(items, clusters)]
        else:
            low_rank = self.vectors[items] @ self.centres[clusters].T
        first, second = (np.asarray(ranks, np.float64)[:, None] ** -power for power in self.decay)
        return first * low_rank + second * dense_block(self.direct, items, clusters)

    def totals(self, histories: csr_array) -> NDArray[np.float32]:
        """Users × clusters: the sum of each history's votes."""
        first, second = self.decayed(histories)
        totals = first @ self.vectors if self.centres is None else first @ self.vectors @ self.centres.T
        direct = second @ self.direct
        starts = np.arange(0, totals.size, totals.shape[1]).repeat(np.diff(direct.indptr))
        totals.reshape(-1)[starts + direct.indices] += direct.data
        return totals

    def decayed(self, histories: csr_array) -> list[csr_array]:
        """The histories with each like's weight in place of its rank, for each of the two parts."""
        ranks, pattern = histories.data.astype(np.float32, copy=False), (histories.indices, histories.indptr)
        return [csr_array((ranks ** -float(power), *pattern), histories.shape) for power in self.decay]
