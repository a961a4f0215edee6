"""Matrix factorisation with the BPR loss."""

from ecf_core.baselines.factorisation import DIMENSIONS, PENALTIES, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, Ladder, Problem, Recommender


def fit(problem: Problem, penalty: float, dimensions: int) -> Recommender:
    model = Factorisation(problem, dimensions, penalty)
    train_on_triples(model, problem)
    return model.recommender()


BASELINE = Baseline(fit, {"penalty": Ladder(PENALTIES, 0.01), "dimensions": DIMENSIONS})
