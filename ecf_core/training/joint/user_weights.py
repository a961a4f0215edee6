"""The one step of training that has a cell for every example and cluster."""

from typing import Any

import torch
from torch import Tensor


class UserWeights(torch.autograd.Function):
    """u = max(pooled @ centres.T + direct votes, 0). Gives u @ masses, and u at the shown and target places.

    A place is a position in the flattened u, and there is a direct vote for each shown place. The gradient is
    written out so that it can overwrite u, where autograd would fill six more arrays of that size.
    """

    @staticmethod
    def forward(
        ctx: Any,
        pooled: Tensor,
        centres: Tensor,
        direct: Tensor,
        masses: Tensor,
        shown: Tensor,
        targets: Tensor,
    ) -> tuple[Tensor, Tensor, Tensor]:
        ctx.users = users = pooled @ centres.T
        cells = users.view(-1).scatter_add_(0, shown.view(-1), direct.view(-1)).relu_()
        at_shown, at_targets = (_at(cells, places) for places in (shown, targets))
        ctx.save_for_backward(pooled, centres, masses, shown, targets, at_shown, at_targets)
        return users @ masses, at_shown, at_targets

    @staticmethod
    def backward(
        ctx: Any, of_totals: Tensor, of_shown: Tensor, of_targets: Tensor
    ) -> tuple[Tensor | None, ...]:
        pooled, centres, masses, shown, targets, at_shown, at_targets = ctx.saved_tensors
        users = vars(ctx).pop("users")
        of_masses = users.T @ of_totals
        of_votes = users.sign_().mul_(masses).mul_(of_totals[:, None])
        cells = of_votes.view(-1)
        for places, weights, gradient in ((shown, at_shown, of_shown), (targets, at_targets, of_targets)):
            cells.scatter_add_(0, places.view(-1), weights.sign().mul_(gradient).view(-1))
        return of_votes @ centres, of_votes.T @ pooled, _at(cells, shown), of_masses, None, None


def _at(cells: Tensor, places: Tensor) -> Tensor:
    """`cells[places]`. Gathering row by row is three times as fast, since threads share out the rows."""
    return cells.expand(len(places), -1).gather(1, places)
