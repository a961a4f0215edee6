"""The terms of the `joint` recipe's loss."""

import torch
from torch import Tensor

from ecf_core.training.sparse import Pattern

FLOOR = 0.3  # of an even chance: a like that nothing predicts must not dominate the loss
LENGTH_DISCOUNT = 0.35  # a like counts for less in a long history, by this power of its length
SIZE_MARGIN = 1.2  # pruning later takes a little off every cluster
GIVE_UP = 0.3  # in log size; a series of five is a true taste, and padding it would spoil it
TINY = 1e-12


class Picks:
    """A batch's hidden likes, each seen as a draw from the user's unshown items, in proportion to score.

    Scores are sums over clusters, so their total over all items is one dot product and no others are needed.
    """

    def __init__(self, paths: Tensor, hidden: Pattern, unshown_total: Tensor, trust: Tensor) -> None:
        scores = paths.sum(1)
        # The hidden items' own scores are a true floor, which rounding can undercut in `unshown_total`.
        totals = torch.maximum(unshown_total, hidden.row_sums(scores)) + TINY
        chances = scores / totals.index_select(0, hidden.rows)
        counts = hidden.starts.diff().index_select(0, hidden.rows) ** -LENGTH_DISCOUNT
        counts = counts * trust.index_select(0, hidden.columns)
        self.surprise = -(counts * (chances + FLOOR / hidden.width).log()).sum() / counts.sum()

        # Reasons are read at the top of a list, so likely picks count for more.
        prominence = counts * chances.detach()
        prominence = prominence / (prominence.sum() + TINY)
        shares = paths * (scores + 1e-6).reciprocal()[:, None]
        self.carried = shares * prominence[:, None]  # by each path; adds up to 1
        self.diffuseness = -prominence @ ((shares * shares).sum(1) + 0.05).log()


def effective_sizes(sums: Tensor, squares: Tensor) -> Tensor:
    """How many equal members each cluster's weights amount to."""
    return sums.square() / (squares + TINY)


def smallness(sizes: Tensor, wanted: float) -> Tensor:
    """Zero for a large cluster. It levels off below the wanted size, and rises again towards a lone item."""
    shortfall = (SIZE_MARGIN * wanted / (sizes + 1e-3)).log()
    return GIVE_UP * ((shortfall.relu() / GIVE_UP).tanh() + (shortfall - 1.4).relu())
