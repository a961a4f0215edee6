"""What is rising: each item's recent likes, against those that its share of all likes would give."""

import numpy as np
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset
from ecf_core.training import ranks

PREDICTED_SHARE = 0.05  # of the likes, the latest
HALF_LIVES = 2.0 ** np.arange(-2, 8)  # as multiples of the time that those likes span
PRIOR_LIKES = (0.3, 1, 3, 10, 100)
MOST_SAMPLED, DATES_SAMPLED = 2**21, 10_000


def fit_trend(
    data: Dataset, items: NDArray[np.integer], times: NDArray[np.float64] | None
) -> tuple[NDArray[np.float32], NDArray[np.float32] | None]:
    """A factor for each item, and the age in half-lives of each of this rank's likes, if there are dates.

    The half-life and the prior are those under which the earlier likes best predict the latest.
    """
    n_items, none = len(data.items), (np.ones(len(data.items), np.float32), None)
    if not data.dated or times is None or data.like_times is None:
        return none
    every = data.like_times[:: len(data.like_times) // DATES_SAMPLED + 1]
    # Not the very latest time, which may be a typing error far in the future.
    cut, now = np.quantile(every, [1 - PREDICTED_SHARE, 0.999], method="lower")
    if not every.min() < cut < now:
        return none
    ages, horizon = (now - times).clip(0).astype(np.float32), np.float32(now - cut)

    def counts(
        chosen: NDArray[np.integer], weights: NDArray[np.floating] | None = None
    ) -> NDArray[np.float64]:
        return ranks.total(np.bincount(chosen, weights, n_items).astype(np.float64))

    def factors(recent: NDArray[np.float64], ever: NDArray[np.float64], prior: float) -> NDArray[np.float64]:
        return (recent + prior) / (ever * recent.sum() / max(ever.sum(), 1) + prior)

    sample = slice(None, None, len(items) // MOST_SAMPLED + 1)
    older = ages[sample] > horizon
    past_items, past_ages = items[sample][older], ages[sample][older] - horizon
    past, future = counts(past_items), counts(items[sample][~older])
    known, likelihoods = past > 0, {}
    for half_life in horizon * HALF_LIVES[::-1]:  # a tie goes to the weakest trend
        recent = counts(past_items, 0.5 ** (past_ages / half_life))
        for prior in PRIOR_LIKES[::-1]:
            expected = (past * factors(recent, past, prior))[known]
            likelihoods[float(half_life), prior] = future[known] @ np.log(expected / expected.sum())
    half_life, prior = max(likelihoods, key=likelihoods.__getitem__)
    # The likelihood is mostly the long tail's, whose counts need time. Lists are of items that move faster.
    ages /= half_life / 2
    return factors(counts(items, 0.5**ages), counts(items), prior).astype(np.float32), ages
