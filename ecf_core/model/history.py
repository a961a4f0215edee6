"""One person's likes, each with its recency."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import row_entries, row_values
from ecf_core.data.dataset import Dataset


@dataclass(frozen=True, eq=False)
class History:
    items: NDArray[np.integer]  # in order of number
    ranks: NDArray[np.floating]  # 1 + how many of the likes are strictly later

    def __len__(self) -> int:
        return len(self.items)

    @classmethod
    def of_user(cls, data: Dataset, user: int | None) -> "History":
        if user is None:
            return cls(np.empty(0, np.int32), np.empty(0, np.float32))
        return cls(row_entries(data.histories, user), row_values(data.histories, user))

    def followed_by(self, basket: NDArray[np.integer]) -> "History":
        """With a basket that is later than all the rest. An item that was liked before moves up into it."""
        if not len(basket):
            return self
        items, first = np.unique(np.concatenate([basket, self.items]), return_index=True)
        return _ranked(items, np.concatenate([np.zeros(len(basket)), self.ranks])[first])

    def without(self, items: NDArray[np.integer]) -> "History":
        """As if these had never been liked, so that earlier likes move up."""
        if not len(items):
            return self
        kept = ~np.isin(self.items, items)
        return _ranked(self.items[kept], self.ranks[kept])


def as_rows(histories: Sequence[History], n_items: int) -> csr_array:
    """As the forest takes them."""
    starts = np.cumsum([0, *map(len, histories)], dtype=np.int32)
    items = np.concatenate([history.items for history in histories], dtype=np.int32)
    ranks = np.concatenate([history.ranks for history in histories])
    return csr_array((ranks, items, starts), (len(histories), n_items))


def _ranked(items: NDArray[np.integer], ages: NDArray[np.floating]) -> History:
    return History(items, 1 + np.searchsorted(np.sort(ages), ages).astype(np.float32))
