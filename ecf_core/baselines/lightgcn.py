"""LightGCN: MF whose embeddings are averaged over three hops of the graph of likes."""

from typing import Self

import numpy as np
from torch import Tensor

from ecf_core.baselines.factorisation import DIMENSIONS, PENALTIES, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData
from ecf_core.training.backbones import normalised_graph
from ecf_core.training.sparse import FixedMatrix

# Each step crosses the whole graph twelve times, so the steps are few and long.
STEPS = 16
LEARNING_RATE = 0.02


class LightGCN(Factorisation):
    def __init__(self, data: TrainingData, dimensions: int, penalty: float, dropout: float) -> None:
        super().__init__(data, dimensions, penalty)
        self.dropout, self.dropper = dropout, np.random.default_rng(data.seed)
        self.graph = self.whole_graph = FixedMatrix(normalised_graph(data.likes), data.device)

    def train(self, mode: bool = True) -> Self:
        """Each epoch drops other edges; scoring uses them all."""
        self.graph = self.whole_graph
        if mode and self.dropout:
            thinned = self.whole_graph.array / (1 - self.dropout)
            thinned.data *= self.dropper.random(thinned.nnz) >= self.dropout
            thinned.eliminate_zeros()
            self.graph = FixedMatrix(thinned, self.whole_graph.device)
        return super().train(mode)

    def vectors(self) -> tuple[Tensor, Tensor]:
        return self.embeddings(self.graph)


def fit(data: TrainingData, penalty: float, dropout: float, dimensions: int) -> BaselineModel:
    model = LightGCN(data, dimensions, penalty, dropout)
    train_on_triples(model, data, LEARNING_RATE, STEPS)
    return model.fitted_model()


BASELINE = Baseline(
    fit,
    {
        "dropout": Hyperparameter((0, 0.5), 0.5),
        "penalty": Hyperparameter(PENALTIES, 0.001),
        "dimensions": DIMENSIONS,
    },
)
