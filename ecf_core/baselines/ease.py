"""EASE: a ridge regression of each item on all the others, in closed form."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import inv

from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData


def item_weights(data: TrainingData, penalty: float) -> NDArray[np.float32]:
    likes, n_items = data.likes, data.likes.shape[1]
    data.require(6 * n_items**2)  # the Gram matrix, sparse and then in double precision, and the weights
    gram = (likes.T @ likes).astype(np.float64).toarray()
    gram[np.diag_indices(n_items)] += penalty
    inverse = inv(gram, overwrite_a=True)
    inverse /= -inverse.diagonal()
    weights = np.ascontiguousarray(inverse, np.float32)
    np.fill_diagonal(weights, 0)
    return weights


def fit(data: TrainingData, penalty: float) -> BaselineModel:
    weights = item_weights(data, penalty)
    return BaselineModel.of_histories(lambda histories: histories @ weights, data.likes)


BASELINE = Baseline(
    fit,
    {"penalty": Hyperparameter((5, 12, 25, 50, 100, 200, 400, 800, 1600, 3200, 6400), 200)},
    stops_early=False,
)
