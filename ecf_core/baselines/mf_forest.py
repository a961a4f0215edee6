"""The summed scores of independent MFs, as many and as wide as ECF's trees (A.4)."""

from dataclasses import replace

import numpy as np

from ecf_core.baselines import mf
from ecf_core.baselines.interface import Baseline, BaselineModel, TrainingData

MEMBERS, DIMENSIONS = 9, 64


def fit(data: TrainingData, penalty: float) -> BaselineModel:
    seeds = range(data.seed * MEMBERS, (data.seed + 1) * MEMBERS)
    members = [mf.fit(replace(data, seed=seed), penalty, DIMENSIONS) for seed in seeds]
    vectors = [member.item_vectors for member in members if member.item_vectors is not None]
    return BaselineModel(
        lambda users: np.sum([member.scores(users) for member in members], 0), np.hstack(vectors)
    )


BASELINE = Baseline(fit, {"penalty": mf.BASELINE.hyperparameters["penalty"]}, tuned_as="mf")
