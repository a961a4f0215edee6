"""Matrix factorisation with the BPR loss."""

from ecf_core.baselines.factorisation import DIMENSIONS, PENALTIES, Factorisation, train_on_triples
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData


def fit(data: TrainingData, penalty: float, dimensions: int) -> BaselineModel:
    model = Factorisation(data, dimensions, penalty)
    train_on_triples(model, data)
    return model.fitted_model()


BASELINE = Baseline(fit, {"penalty": Hyperparameter(PENALTIES, 0.01), "dimensions": DIMENSIONS})
