"""The paper's loss terms."""

from torch import Tensor
from torch.nn.functional import softplus


def dependence(centres: Tensor) -> Tensor:
    """Eq. 16 for unit centres, trees × clusters × dimensions: one term for each cluster."""
    return -(centres @ centres.mT).log_softmax(-1).diagonal(dim1=1, dim2=2)


def bpr(users: Tensor, liked: Tensor, unliked: Tensor) -> Tensor:
    """Eq. 11 on cluster weights and Eq. 17 on embeddings: a row of each argument for each triple."""
    return softplus((users * (unliked - liked)).sum(1)).sum()


def tag_spread(strengths: Tensor, temperature: float, length: int) -> Tensor:
    """Eq. 14 and 15, from clusters × tags: low when `length` tags share all of a cluster's strength."""
    return -(strengths / temperature).log_softmax(1).topk(min(length, strengths.shape[1])).values.sum()
