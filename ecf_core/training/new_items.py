"""Items that nobody has liked yet join clusters through their tags."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.training.fitted import Fitted
from ecf_core.training.labels import Labeller

RIDGE = 3.0
SEATS = 8
MASS_QUANTILE = 0.25  # among the liked items: an unproven item should not crowd out proven ones


def place_by_tags(
    fitted: Fitted, liked_tags: csr_array, new_tags: csr_array
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """The new items' weights and votes: those that a ridge regression on the liked items' tags expects."""
    labeller = Labeller(liked_tags, torch.device("cpu"))
    known, new = liked_tags[:, labeller.tags], new_tags[:, labeller.tags]
    inverse = np.linalg.inv((known.T @ known).toarray() + RIDGE * np.eye(known.shape[1])).astype(np.float32)
    masses = fitted.item_weights.sum(1)
    shares = new @ (inverse @ ((known.T * (1 / masses)) @ fitted.item_weights))
    # Every path should have a tag to show for itself.
    shares *= new @ labeller.marks(fitted.labels) > 0
    least = np.sort(shares, axis=1)[:, -min(SEATS, shares.shape[1]), None]
    shares = np.where(shares >= least, shares.clip(0), 0)
    weights = shares * (np.quantile(masses, MASS_QUANTILE) / shares.sum(1, keepdims=True).clip(1e-30))
    return weights, new @ (inverse @ (known.T @ fitted.votes))
