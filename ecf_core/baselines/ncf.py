"""Neural collaborative filtering (NeuMF): a weighted inner product beside a perceptron, with the log loss."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from ecf_core.baselines.factorisation import (
    DIMENSIONS,
    FLOATS_PER_PARAMETER,
    PENALTIES,
    START_SPREAD,
    squared_lengths,
    train_on_triples,
)
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData
from ecf_core.training.backbones import Embeddings, random_table
from ecf_core.training.early_stopping import Learner, numpy_scorer
from ecf_core.training.triples import Triples

UNLIKED_PER_LIKE = 4
WIDTHS = (32, 16)
PAIRS_AT_ONCE = 2**14
LEARNING_RATE = 0.002


class NeuMF(Learner):
    """The perceptron's first layer is linear in two embeddings, so it is stored as their sum."""

    def __init__(self, data: TrainingData, dimensions: int, penalty: float) -> None:
        super().__init__()
        shape, random, (wide, narrow) = data.likes.shape, data.generator(), WIDTHS
        data.require(FLOATS_PER_PARAMETER * sum(shape) * (dimensions + wide))
        self.penalty = penalty
        self.factors = Embeddings(shape, dimensions, START_SPREAD, random)
        self.factor_weights = nn.Parameter(torch.ones(dimensions, device=data.device))
        self.inputs = Embeddings(shape, wide, START_SPREAD, random)
        self.hidden = random_table(wide, narrow, (2 / wide) ** 0.5, random)
        self.hidden_bias = nn.Parameter(torch.zeros(narrow, device=data.device))
        self.output = random_table(narrow, 1, narrow**-0.5, random)

    def perceptron(self, users: Tensor, items: Tensor) -> Tensor:
        hidden = ((users + items).relu_() @ self.hidden + self.hidden_bias).relu_()
        return (hidden @ self.output).squeeze(-1)

    def loss(self, batch: Triples) -> Tensor:
        user_factors = (self.factors.users * self.factor_weights).index_select(0, batch.users)
        user_inputs = self.inputs.users.index_select(0, batch.users)

        def logits(items: Tensor) -> Tensor:
            product = (user_factors * self.factors.items.index_select(0, items)).sum(1)
            return product + self.perceptron(user_inputs, self.inputs.items.index_select(0, items))

        misfit = softplus(-logits(batch.liked)).sum() + sum(softplus(logits(i)).sum() for i in batch.unliked)
        # Unless the outer weights are held too, they grow to undo the penalty on the embeddings.
        outer = sum(weights.square().mean() for weights in (self.factor_weights, self.hidden, self.output))
        lengths = squared_lengths(self.factors, batch) + squared_lengths(self.inputs, batch)
        return (misfit + self.penalty * lengths) / len(batch.users) + self.penalty * outer

    def scorer(self) -> Callable[[Tensor], Tensor]:
        def scores(users: Tensor) -> Tensor:
            items = self.inputs.items
            chunks = self.inputs.users[users, None].split(max(PAIRS_AT_ONCE // len(items), 1))
            deep = torch.cat([self.perceptron(chunk, items) for chunk in chunks])
            return deep + (self.factors.users[users] * self.factor_weights) @ self.factors.items.T

        return scores


def fit(data: TrainingData, penalty: float, dimensions: int) -> BaselineModel:
    model = NeuMF(data, dimensions, penalty)
    train_on_triples(model, data, LEARNING_RATE, draws=UNLIKED_PER_LIKE)
    return BaselineModel(numpy_scorer(model), model.factors.items.detach().cpu().numpy())


BASELINE = Baseline(fit, {"penalty": Hyperparameter(PENALTIES, 0.01), "dimensions": DIMENSIONS})
