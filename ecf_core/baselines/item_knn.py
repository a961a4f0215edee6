"""Item kNN: each history item votes for its nearest items, by cosine."""

from ecf_core.baselines.interface import Baseline, Ladder, Problem, Recommender
from ecf_core.evaluation.neighbours import item_knn_scorer


def fit(problem: Problem, neighbours: int, shrinkage: float) -> Recommender:
    problem.require(6 * problem.likes.shape[1] * neighbours)
    return Recommender(item_knn_scorer(problem.likes, neighbours, shrinkage))


BASELINE = Baseline(
    fit,
    {
        "neighbours": Ladder((5, 10, 20, 50, 100, 200, 500, 1000), 100),
        "shrinkage": Ladder((0, 10, 50, 200), 0),
    },
)
