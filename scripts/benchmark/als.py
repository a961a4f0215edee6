"""The peer, as a program of its own: read likes, fit `implicit`'s ALS and save it."""

import sys

import numpy as np
import pandas as pd
from implicit.cpu.als import AlternatingLeastSquares
from scipy.sparse import csr_matrix
from threadpoolctl import threadpool_limits


def fitted(path: str) -> tuple[AlternatingLeastSquares, csr_matrix]:
    rows = pd.read_csv(path)
    places = pd.factorize(rows["user"])[0], pd.factorize(rows["item"])[0]
    likes = csr_matrix((np.ones(len(rows), np.float32), places))
    with threadpool_limits(1, "blas"):  # implicit runs threads of its own
        model = AlternatingLeastSquares(factors=192, iterations=10)
        model.fit(likes, show_progress=False)
    return model, likes


if __name__ == "__main__":
    fitted(sys.argv[1])[0].save(sys.argv[2])
