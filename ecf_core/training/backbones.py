"""User and item embeddings, plain (MF) or smoothed over the graph of likes (LightGCN)."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from ecf_core.training.sparse import FixedMatrix

LIGHTGCN_LAYERS = 3


def random_table(rows: int, columns: int, spread: float, random: torch.Generator) -> nn.Parameter:
    return nn.Parameter(spread * torch.randn(rows, columns, generator=random, device=random.device))


def normalised_graph(likes: csr_array) -> csr_array:
    """Each like divided by the root of its user's and its item's number of likes."""
    users, items = (np.maximum(likes.sum(axis=axis), 1) ** -0.5 for axis in (1, 0))
    return csr_array(likes.multiply(users[:, None]).multiply(items))


class Embeddings(nn.Module):
    def __init__(
        self, shape: tuple[int, int], dimensions: int, spread: float, random: torch.Generator
    ) -> None:
        super().__init__()
        self.users, self.items = (random_table(rows, dimensions, spread, random) for rows in shape)

    def forward(self, graph: FixedMatrix | None = None) -> tuple[Tensor, Tensor]:
        """User and item vectors. Over a graph they are LightGCN's output, the mean of all its layers."""
        users: Tensor = self.users
        items: Tensor = self.items
        if graph is None:
            return users, items
        user_sum, item_sum = users, items
        for _ in range(LIGHTGCN_LAYERS):
            users, items = graph @ items, graph.transposed @ users
            user_sum, item_sum = user_sum + users, item_sum + items
        return user_sum / (LIGHTGCN_LAYERS + 1), item_sum / (LIGHTGCN_LAYERS + 1)
