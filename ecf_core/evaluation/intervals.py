"""Confidence intervals over users, from the means of fixed groups of them.

Every model on a split has the same groups, so subtracting two models' group means pairs them user by user,
and no single user's figure needs to be stored.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtrit

GROUPS = 40


def group_means(by_user: ArrayLike) -> NDArray[np.float64]:
    """Scaled by group size, so that their plain mean is exactly the mean over users."""
    figures = np.asarray(by_user, float)
    count = min(GROUPS, len(figures))
    groups = np.random.default_rng(0).permutation(len(figures)) % count
    return np.bincount(groups, figures) * count / len(figures)


def margin(means: NDArray[np.float64]) -> float:
    """Half the width of the 95% interval of their mean."""
    if len(means) < 2:
        return np.nan
    return float(stdtrit(len(means) - 1, 0.975) * means.std(ddof=1) / np.sqrt(len(means)))
