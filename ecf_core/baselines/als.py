"""Alternating least squares for implicit feedback, from the `implicit` library."""

import numpy as np
import torch
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits

from ecf_core.baselines.interface import Baseline, BaselineModel, Hyperparameter, TrainingData, Unavailable


def fit(data: TrainingData, penalty: float, confidence: float, dimensions: int) -> BaselineModel:
    try:
        from implicit.cpu.als import AlternatingLeastSquares
    except ImportError:
        raise Unavailable("It needs the implicit library: pip install implicit") from None
    data.require(2 * sum(data.likes.shape) * dimensions)
    likes = csr_matrix(data.likes.tocoo())  # by way of COO, which narrows the indices as implicit needs
    with threadpool_limits(1, "blas"):  # implicit runs threads of its own
        model = AlternatingLeastSquares(
            dimensions, penalty, confidence, num_threads=torch.get_num_threads(), random_state=data.seed
        )
        model.fit(likes, show_progress=False)
    items = model.item_factors
    # ALS has user factors for plain histories alone, so weighted ones are folded in by ridge regression.
    fold_in = items @ np.linalg.inv(items.T @ items + penalty * np.eye(dimensions, dtype=np.float32))
    return BaselineModel(
        lambda users: model.user_factors[users] @ items.T,
        items,
        history_scores=lambda histories: histories @ fold_in @ items.T,
    )


BASELINE = Baseline(
    fit,
    {
        "confidence": Hyperparameter((1, 2, 4, 8, 16, 32, 64), 4),
        "penalty": Hyperparameter((1, 3, 10, 20, 40, 80, 160, 320), 20),
        "dimensions": Hyperparameter((32, 64, 180), 64),
    },
    stops_early=False,
)
