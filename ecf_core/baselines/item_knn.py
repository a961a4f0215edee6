"""Item kNN: an item scores its cosines with those of its nearest items that are in the history."""

import numpy as np

from ecf_core.arrays import strongest_links
from ecf_core.baselines.interface import Baseline, Ladder, Problem, Recommender
from ecf_core.evaluation.neighbours import cosine


def fit(problem: Problem, neighbours: int, shrinkage: float) -> Recommender:
    likes, n_items = problem.likes, problem.likes.shape[1]
    problem.require(6 * n_items * neighbours)
    weights = strongest_links(likes.T.tocsr(), np.arange(n_items), neighbours, cosine(shrinkage)).T.tocsr()
    return Recommender(lambda users: (likes[users] @ weights).toarray())


BASELINE = Baseline(
    fit,
    {
        "neighbours": Ladder((5, 10, 20, 50, 100, 200, 500, 1000), 100),
        "shrinkage": Ladder((0, 10, 50, 200), 0),
    },
)
