"""Alternating least squares for implicit feedback, from the `implicit` library."""

import torch
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from ecf_core.baselines.interface import Baseline, Ladder, Problem, Recommender, Unavailable


def fit(problem: Problem, penalty: float, confidence: float, dimensions: int) -> Recommender:
    try:
        from implicit.cpu.als import AlternatingLeastSquares
    except ImportError:
        raise Unavailable("It needs the implicit library: pip install implicit") from None
    problem.require(2 * sum(problem.likes.shape) * dimensions)
    likes = csr_matrix(problem.likes.tocoo())  # by way of COO, which narrows the indices as implicit needs
    with threadpool_limits(1, "blas"):  # implicit runs threads of its own
        model = AlternatingLeastSquares(
            dimensions, penalty, confidence, num_threads=torch.get_num_threads(), random_state=problem.seed
        )
        model.fit(likes, show_progress=False)
    return Recommender(lambda users: model.user_factors[users] @ model.item_factors.T, model.item_factors)


BASELINE = Baseline(
    fit,
    {
        "confidence": Ladder((1, 2, 4, 8, 16, 32, 64), 4),
        "penalty": Ladder((1, 3, 10, 20, 40, 80, 160, 320), 20),
        "dimensions": Ladder((32, 64, 180), 64),
    },
)
