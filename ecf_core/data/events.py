"""Rows of interactions as arrays, with repeats kept."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.lookups import looked_up

# A row's weight. Any above 0 is a like; a withdrawal takes back every earlier like, and a return its amount.
LIKE, WITHDRAWAL, DISLIKE, RETURN = 1.0, 0.0, -1.0, -2.0


@dataclass(frozen=True, eq=False)
class Events:
    """Arrays in step. A data set's events are its likes, sorted by user, item and time."""

    users: NDArray[np.int32]
    items: NDArray[np.int32]
    weights: NDArray[np.float32]  # 1 for a plain like or a purchase, less for a view
    times: NDArray[np.float64] | None = None
    baskets: NDArray[np.int64] | None = None  # a hash of the order or session id; 0 where a row has none
    amounts: NDArray[np.float32] | None = None  # how many were bought or returned

    def __len__(self) -> int:
        return len(self.users)

    @classmethod
    def one_for_each(cls, pairs: csr_array, times: NDArray[np.float64] | None = None) -> "Events":
        users = np.arange(pairs.shape[0], dtype=np.int32).repeat(np.diff(pairs.indptr))
        return cls(users, pairs.indices, pairs.data, times)

    @property
    def arrays(self) -> dict[str, np.ndarray]:
        return {f.name: array for f in fields(self) if (array := getattr(self, f.name)) is not None}

    def take(self, rows: np.ndarray) -> "Events":
        """By a mask, or by the rows' numbers."""
        if rows.dtype == bool and rows.all():
            return self
        places = np.flatnonzero(rows) if rows.dtype == bool else rows
        return Events(**{name: looked_up(array, places) for name, array in self.arrays.items()})

    @classmethod
    def joined(cls, parts: Sequence["Events"]) -> "Events":
        """An array that some parts lack is filled in, but for times: all must have those, or none is kept."""
        usual = {"baskets": np.int64(0), "amounts": np.float32(1)}
        names = set.intersection(*({*part.arrays, *usual} for part in parts))
        names &= {name for part in parts for name in part.arrays}
        return cls(
            **{
                name: np.concatenate(
                    [p.arrays[name] if name in p.arrays else np.full(len(p), usual[name]) for p in parts]
                )
                for name in names
            }
        )

    def ends_pair(self) -> NDArray[np.bool_]:
        """Which of the sorted rows is the last of its user and item."""
        ends = np.ones(len(self), bool)
        ends[:-1] = (self.users[1:] != self.users[:-1]) | (self.items[1:] != self.items[:-1])
        return ends

    def latest(self, shape: tuple[int, int]) -> tuple[csr_array, NDArray[np.float64] | None]:
        """The sorted rows as a 0/1 users × items array, and the time of each entry's latest row."""
        ends = self.ends_pair()
        last = slice(None) if ends.all() else ends
        items = self.items[last]
        starts = np.searchsorted(self.users[last], np.arange(shape[0] + 1, dtype=np.int32)).astype(np.int32)
        pairs = csr_array((np.ones(len(items), np.float32), items, starts), shape)
        return pairs, None if self.times is None else self.times[last]


@dataclass(frozen=True, eq=False)
class Log:
    """Rows of any kind: likes, dislikes, returns. Their users and items are numbers into these sorted ids."""

    user_ids: pd.Index
    item_ids: pd.Index
    rows: Events

    @classmethod
    def joined(cls, logs: Sequence["Log"]) -> "Log":
        """The rows of each in turn."""
        users = pd.Index(np.concatenate([log.user_ids for log in logs]), dtype=str).unique().sort_values()
        items = pd.Index(np.concatenate([log.item_ids for log in logs]), dtype=str).unique().sort_values()
        return cls(users, items, Events.joined([log.among(users, items) for log in logs]))

    def among(self, user_ids: pd.Index, item_ids: pd.Index) -> Events:
        """The rows, numbered by other ids: -1 where one is not among them."""
        users = user_ids.get_indexer(self.user_ids).astype(np.int32)[self.rows.users]
        items = item_ids.get_indexer(self.item_ids).astype(np.int32)[self.rows.items]
        return replace(self.rows, users=users, items=items)


def recency_ranks(likes: csr_array, times: NDArray[np.float64]) -> csr_array:
    """In place of each like, 1 + how many of that user's likes are strictly later."""
    ranks = np.empty(likes.nnz, np.float32)
    sizes = np.diff(likes.indptr)
    by_size = np.argsort(sizes, kind="stable")
    # Histories of one length make a table, whose short rows sort far faster than all the likes at once.
    for users in np.split(by_size, np.flatnonzero(np.diff(sizes[by_size])) + 1):
        places = np.arange(sizes[users[0]], dtype=np.int32)
        entries = likes.indptr[users, None] + places
        entries = np.take_along_axis(entries, np.argsort(-times[entries]), 1)
        starts_basket = np.diff(times[entries], prepend=np.inf) != 0
        ranks[entries] = 1 + np.maximum.accumulate(places * starts_basket, axis=1)
    return csr_array((ranks, likes.indices, likes.indptr), likes.shape)


def are_dates(seconds: NDArray[np.float64] | None) -> bool:
    """Whether plain numbers are likely seconds since 1970: most of them fall between 1980 and 2100."""
    if seconds is None or not len(seconds):
        return False
    return bool(3.2e8 < np.median(seconds[:: len(seconds) // 999 + 1]) < 4.1e9)
