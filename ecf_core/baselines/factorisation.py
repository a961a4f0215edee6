"""What the baselines that learn user and item vectors by BPR have in common."""

from collections.abc import Callable

import torch
from torch import Tensor

from ecf_core.baselines.interface import BaselineModel, Hyperparameter, TrainingData
from ecf_core.training.backbones import Embeddings
from ecf_core.training.early_stopping import Learner, Schedule, numpy_scorer, train_side_by_side
from ecf_core.training.losses import bpr
from ecf_core.training.triples import TripleBatches, Triples

DIMENSIONS = Hyperparameter((64, 180), 64)  # the two sizes of A.3
PENALTIES = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.02, 0.04)
LEARNING_RATE = 0.003
START_SPREAD = 0.01
SMALLEST_BATCH = 1024
FLOATS_PER_PARAMETER = 6  # itself, its gradient, Adam's two moments, its best value and a temporary


class Factorisation(Learner):
    def __init__(self, data: TrainingData, dimensions: int, penalty: float) -> None:
        super().__init__()
        data.require(FLOATS_PER_PARAMETER * sum(data.likes.shape) * dimensions)
        self.penalty, self.random = penalty, data.generator()
        self.embeddings = Embeddings(data.likes.shape, dimensions, START_SPREAD, self.random)

    def vectors(self) -> tuple[Tensor, Tensor]:
        return self.embeddings()

    def loss(self, batch: Triples) -> Tensor:
        users, items = self.vectors()
        ranking = bpr(
            users.index_select(0, batch.users),
            items.index_select(0, batch.liked),
            items.index_select(0, batch.unliked[0]),
        )
        return (ranking + self.penalty * squared_lengths(self.embeddings, batch)) / len(batch.users)

    def scorer(self) -> Callable[[Tensor], Tensor]:
        user_vectors, item_vectors = self.vectors()
        return lambda users: user_vectors[users] @ item_vectors.T

    def fitted_model(self) -> BaselineModel:
        return BaselineModel(numpy_scorer(self), self.vectors()[1].detach().cpu().numpy())


def squared_lengths(embeddings: Embeddings, batch: Triples) -> Tensor:
    """Half the squared length of an embedding for each time that it is in the batch."""
    users, items = ((table * table).sum(1) for table in embeddings())
    chosen = torch.cat([batch.liked, batch.unliked.flatten()])
    return (users.index_select(0, batch.users).sum() + items.index_select(0, chosen).sum()) / 2


def train_on_triples(
    learner: Learner,
    data: TrainingData,
    learning_rate: float = LEARNING_RATE,
    steps: int = 64,
    draws: int = 1,
) -> None:
    """Adam touches every embedding at each step, so batches grow to keep an epoch to `steps` of them."""
    size = max(SMALLEST_BATCH, data.likes.nnz // steps + 1)
    batches = TripleBatches(data.likes, size, data.seed, data.device, draws)
    train_side_by_side([learner], batches, data.validation_ndcg, Schedule(learning_rate), data.on_progress)
