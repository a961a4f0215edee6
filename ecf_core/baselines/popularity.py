"""The most liked items, for everyone."""

from ecf_core.baselines.interface import Baseline, Problem, Recommender
from ecf_core.evaluation.accuracy import popularity_scorer


def fit(problem: Problem) -> Recommender:
    return Recommender(popularity_scorer(problem.likes.sum(axis=0)))


BASELINE = Baseline(fit, {})
