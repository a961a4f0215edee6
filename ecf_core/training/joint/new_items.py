"""Items that nobody has liked yet join clusters through their tags."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.training.fitted import Fitted
from ecf_core.training.labels import Labeller

RIDGE = 10.0
SEATS = 16
# Of the liked items' masses: the usual and the most, as an unproven item should not crowd out proven ones.
MASS_QUANTILES = (0.25, 0.75)


def place_by_tags(
    fitted: Fitted, liked_tags: csr_array, new_tags: csr_array
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The new items' weights and votes: those that a ridge regression on the liked items' tags expects."""
    labeller = Labeller(liked_tags, torch.device("cpu"))
    known, new = liked_tags[:, labeller.tags], new_tags[:, labeller.tags]
    inverse = np.linalg.inv((known.T @ known).toarray() + RIDGE * np.eye(known.shape[1])).astype(np.float32)

    def expected(values: NDArray[np.float32]) -> NDArray[np.float32]:
        return new @ (inverse @ (known.T @ values))

    masses = fitted.item_weights.sum(1, keepdims=True)
    # Every path should have a tag to show for itself.
    shares = expected(fitted.item_weights / masses).clip(0) * (new @ labeller.marks(fitted.labels) > 0)
    shares *= shares >= np.sort(shares, axis=1)[:, -min(SEATS, shares.shape[1]), None]
    usual, most = np.quantile(masses, MASS_QUANTILES).astype(np.float32)
    mass = (usual * np.exp(expected(np.log(masses) - np.log(masses).mean()))).clip(max=most)
    return shares * (mass / shares.sum(1, keepdims=True).clip(1e-20)), expected(fitted.votes)
