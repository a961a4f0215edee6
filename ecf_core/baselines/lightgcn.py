"""LightGCN: MF whose embeddings are averaged over three hops of the graph of likes."""

from typing import Self

import numpy as np
from torch import Tensor

from ecf_core.baselines.factorisation import DIMENSIONS, PENALTIES, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, Ladder, Problem, Recommender
from ecf_core.training.backbones import normalised_graph
from ecf_core.training.sparse import FixedMatrix

# Each step crosses the whole graph twelve times, so the steps are few and long.
STEPS = 16
LEARNING_RATE = 0.02


class LightGCN(Factorisation):
    def __init__(self, problem: Problem, dimensions: int, penalty: float, dropout: float) -> None:
        super().__init__(problem, dimensions, penalty)
        self.dropout, self.dropper = dropout, np.random.default_rng(problem.seed)
        self.graph = self.whole_graph = FixedMatrix(normalised_graph(problem.likes), problem.device)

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


def fit(problem: Problem, penalty: float, dropout: float, dimensions: int) -> Recommender:
    model = LightGCN(problem, dimensions, penalty, dropout)
    train_on_triples(model, problem, LEARNING_RATE, STEPS)
    return model.recommender()


BASELINE = Baseline(
    fit, {"dropout": Ladder((0, 0.5), 0.5), "penalty": Ladder(PENALTIES, 0.001), "dimensions": DIMENSIONS}
)
