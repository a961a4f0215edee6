"""Training examples. Each is one user's history, cut at a basket: earlier likes vote, later ones are targets.

A user's first basket has nothing before it, so it is split at random. Without times, that is every example.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.training.devices import upload
from ecf_core.training.sparse import Pattern

MOST_SHOWN, MOST_TARGETS = 100, 8  # before the cut, and from it on; the basket at the cut is always whole
FUTURE_DISCOUNT = 1.5  # the n-th next basket counts for n to the minus this
LENGTH_DISCOUNT = 0.5  # a target counts for less among many, by this power of their total weight
CUT_HALF_LIFE = 3.5  # in half-lives of the trend


class Sequences(NamedTuple):
    """Each user's likes in turn, oldest first, in baskets."""

    items: NDArray[np.integer]
    user_starts: NDArray[np.integer]  # places in `items`, ending with its length
    basket_starts: NDArray[np.integer]  # likewise
    ages: NDArray[np.float32] | None  # of each basket, in half-lives of the trend

    @classmethod
    def of(
        cls,
        histories: csr_array,
        learned: NDArray[np.bool_],
        liked: NDArray[np.integer],
        ages: NDArray[np.float32] | None = None,
    ) -> "Sequences":
        """Only the `learned` entries, with items numbered among the `liked`. `ages` are of every entry."""
        entries = np.arange(histories.nnz, dtype=histories.indptr.dtype)[learned]
        starts = np.searchsorted(entries, histories.indptr).astype(entries.dtype)
        longest = int(histories.data.max(initial=1))
        # With ranks for columns, sorting the indices orders each row by time, and needs no global sort.
        columns = longest - histories.data[learned].astype(np.int32)
        by_time = csr_array((entries, columns, starts), (histories.shape[0], longest))
        by_time.sort_indices()
        opens = np.ones(len(entries) + 1, bool)
        opens[1:-1] = by_time.indices[1:] != by_time.indices[:-1]
        opens[starts] = True
        baskets = np.flatnonzero(opens).astype(starts.dtype)
        numbers = np.searchsorted(liked, np.arange(histories.shape[1])).astype(np.int32)
        basket_ages = None if ages is None else ages[by_time.data[baskets[:-1]]]
        return cls(numbers[histories.indices[by_time.data]], starts, baskets, basket_ages)

    @property
    def is_ordered(self) -> bool:
        """Whether anyone has more than one basket."""
        return len(self.basket_starts) - 1 > int(np.count_nonzero(np.diff(self.user_starts)))

    def bounds_of_users(self, places: NDArray[np.integer]) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
        """Where the history that holds each place starts and ends."""
        following = np.searchsorted(self.user_starts, places, "right")
        return self.user_starts[following - 1], self.user_starts[following]


class Batch(NamedTuple):
    shown: Pattern  # examples × items
    ranks: Tensor  # of each shown like, as they were at the cut
    targets: Pattern
    weights: Tensor  # of each target


def draw_cuts(sequences: Sequences, count: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Baskets to cut at. Large and recent ones are drawn more often, and those of a long history less."""
    starts, sizes = sequences.basket_starts[:-1], np.diff(sequences.basket_starts)
    lengths, firsts = np.diff(sequences.user_starts), np.searchsorted(starts, sequences.user_starts)
    lengths = lengths.astype(np.float32).repeat(np.diff(firsts))
    chances = np.sqrt(sizes.astype(np.float32) * (sizes < lengths) / lengths**LENGTH_DISCOUNT)
    chances[sizes == lengths] = 1
    firsts = firsts[firsts < len(sizes)]
    chances[firsts[sizes[firsts] == 1]] = 1e-9  # one like cannot be both shown and a target
    if sequences.ages is not None:
        chances *= 0.5 ** (sequences.ages / CUT_HALF_LIFE)
    # Evenly spaced draws give each basket its due, and dealing them into passes keeps repeats apart.
    edges = chances.cumsum(dtype=np.float64)
    cuts = np.searchsorted(edges, (np.arange(count) + random.random()) / count * edges[-1])
    passes = max(round(count / len(sizes)), 1)
    return np.concatenate([random.permutation(cuts[first::passes]) for first in range(passes)])


def repetitions(sequences: Sequences, cuts: NDArray[np.intp]) -> float:
    """How often the usual draw gives the very same example. A first basket is split anew each time."""
    baskets, counts = np.unique(cuts, return_counts=True)
    starts = sequences.basket_starts[baskets]
    return float(counts @ np.where(starts == sequences.bounds_of_users(starts)[0], 1, counts) / len(cuts))


def batches(
    sequences: Sequences,
    cuts: list[NDArray[np.intp]],
    n_items: int,
    hidden_share: float,
    random: np.random.Generator,
    device: torch.device,
) -> Iterator[Batch]:
    """Made on the CPU, so that every device trains on the same ones."""

    def pattern(rows: NDArray[np.intp], places: NDArray[np.intp], height: int) -> Pattern:
        starts = np.searchsorted(rows, np.arange(height + 1))
        return Pattern(upload(starts, device), upload(sequences.items[places], device).long(), n_items)

    sizes = np.diff(sequences.basket_starts)
    basket_of = np.arange(len(sizes), dtype=np.int32).repeat(sizes)
    for baskets in cuts:
        cut, basket_end = sequences.basket_starts[baskets], sequences.basket_starts[baskets + 1]
        first, last = sequences.bounds_of_users(cut)
        begin, end = np.maximum(first, cut - MOST_SHOWN), np.clip(cut + MOST_TARGETS, basket_end, last)
        rows = np.arange(len(cut)).repeat(end - begin)
        places = np.arange(len(rows)) + (end - (end - begin).cumsum())[rows]

        splits = np.where(cut == first, basket_end, 0)[rows] > places
        is_shown = (places < cut[rows]) | (splits & (random.random(len(rows), np.float32) > hidden_share))
        shown, targets = np.flatnonzero(is_shown), np.flatnonzero(~is_shown)
        own = basket_of[places]
        ranks_at_cut = np.maximum(cut[rows[shown]] - sequences.basket_starts[own[shown] + 1], 0) + 1
        weights = (1.0 + own[targets] - baskets[rows[targets]]) ** -FUTURE_DISCOUNT
        weights *= np.bincount(rows[targets], weights)[rows[targets]] ** -LENGTH_DISCOUNT
        yield Batch(
            pattern(rows[shown], places[shown], len(cut)),
            upload(ranks_at_cut.astype(np.float32), device),
            pattern(rows[targets], places[targets], len(cut)),
            upload(weights.astype(np.float32), device),
        )
