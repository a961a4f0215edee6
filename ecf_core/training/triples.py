"""Batches of (user, liked item, unliked item), the training set O of Eq. 11."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

MOST_REDRAWS = 20


class Triples(NamedTuple):
    users: Tensor
    liked: Tensor
    unliked: Tensor  # draws × triples


class TripleBatches:
    """Each pass visits every like once, in a new order and against newly drawn unliked items."""

    def __init__(self, likes: csr_array, size: int, seed: int, device: torch.device, draws: int = 1) -> None:
        self.size, self.draws, self.device = size, draws, device
        self.random = np.random.default_rng(seed)
        self.n_items = likes.shape[1]
        self.pairs = np.sort(np.ravel_multi_index(likes.nonzero(), likes.shape))
        self.users, self.liked = np.divmod(self.pairs, self.n_items)

    def __len__(self) -> int:
        return math.ceil(len(self.pairs) / self.size)

    def __iter__(self) -> Iterator[Triples]:
        columns = np.stack([self.users, self.liked, *(self._unliked() for _ in range(self.draws))])
        shuffled = torch.from_numpy(columns.take(self.random.permutation(len(self.pairs)), axis=1))
        for batch in shuffled.to(self.device).split(self.size, dim=1):
            yield Triples(batch[0], batch[1], batch[2:])

    def _unliked(self) -> NDArray[np.int64]:
        # Someone who likes nearly everything may be left with the liked item itself, which teaches nothing.
        items, pending = self.liked.copy(), np.arange(len(self.pairs))
        for _ in range(MOST_REDRAWS):
            drawn = self.random.integers(self.n_items, size=len(pending))
            pairs = self.users[pending] * self.n_items + drawn
            is_liked = self.pairs.take(self.pairs.searchsorted(pairs), mode="clip") == pairs
            items[pending[~is_liked]] = drawn[~is_liked]
            pending = pending[is_liked]
        return items
