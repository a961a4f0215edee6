"""Item kNN: an item scores its cosines with those of its nearest items that are in the history."""

import numpy as np

from ecf_core.arrays import strongest_links
from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData
from ecf_core.evaluation.neighbours import cosine


def fit(data: TrainingData, neighbours: int, shrinkage: float) -> BaselineModel:
    likes, n_items = data.likes, data.likes.shape[1]
    data.require(6 * n_items * neighbours)
    weights = strongest_links(likes.T.tocsr(), np.arange(n_items), neighbours, cosine(shrinkage)).T.tocsr()
    return BaselineModel.of_histories(lambda histories: (histories @ weights).toarray(), likes)


BASELINE = Baseline(
    fit,
    {
        "neighbours": Hyperparameter((5, 10, 20, 50, 100, 200, 500, 1000), 100),
        "shrinkage": Hyperparameter((0, 10, 50, 200), 0),
    },
    stops_early=False,
)
