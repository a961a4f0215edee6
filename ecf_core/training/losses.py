"""Loss terms."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from ecf_core.training.sparse import Pattern


def hidden_item_agreement(
    user_weights: Tensor, item_weights: Tensor, gram: Tensor, history: Pattern, hidden: Tensor
) -> Tensor:
    """The mean cosine between users' centred scores and their hidden items, shown items left out.

    `hidden` marks entries of `history`, and `gram` is item_weights.T @ item_weights. The squared length of
    a user's scores is a quadratic form in `gram`, so only the scores of history items are ever computed.
    """
    mean_score = user_weights @ item_weights.mean(0)
    scores = history.sample(user_weights, item_weights) - mean_score.index_select(0, history.rows)
    all_squares = ((user_weights @ gram) * user_weights).sum(1) - len(item_weights) * mean_score**2
    unshown_squares = all_squares - history.row_sums(scores**2 * (1 - hidden))
    # The hidden items' own squares are a true floor, which rounding can undercut after that subtraction.
    length = (torch.maximum(unshown_squares, history.row_sums(scores**2 * hidden)) + 1e-12).sqrt()
    agreement = history.row_sums(scores * hidden) / length
    return agreement.sum() / history.row_sums(hidden).sqrt().sum().clamp(min=1)


def dependence(centres: Tensor) -> Tensor:
    """Eq. 16 for unit centres, trees × clusters × dimensions: one term for each cluster."""
    return -(centres @ centres.mT).log_softmax(-1).diagonal(dim1=1, dim2=2)


def bpr(users: Tensor, liked: Tensor, unliked: Tensor) -> Tensor:
    """Eq. 11 on cluster weights and Eq. 17 on embeddings: a row of each argument for each triple."""
    return softplus((users * (unliked - liked)).sum(1)).sum()


def tag_spread(strengths: Tensor, temperature: float, length: int) -> Tensor:
    """Eq. 14 and 15, from clusters × tags: low when `length` tags share all of a cluster's strength."""
    return -(strengths / temperature).log_softmax(1).topk(min(length, strengths.shape[1])).values.sum()
