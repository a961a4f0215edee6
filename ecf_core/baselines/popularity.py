"""The most liked items, for everyone."""

import numpy as np

from ecf_core.baselines.interface import Baseline, BaselineModel, TrainingData


def fit(data: TrainingData) -> BaselineModel:
    counts = data.likes.sum(axis=0)
    return BaselineModel(lambda users: np.tile(counts, (len(users), 1)))


BASELINE = Baseline(fit, {}, stops_early=False)
