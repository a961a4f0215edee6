"""Every user's list at once, without the sentences."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.serving.model import Model
from ecf_core.serving.ranking import LEAST_SCORE, best_first, map_batches, ranking_keys, rule_out
from ecf_core.serving.recommend import check_length
from ecf_core.serving.steering import Steering


def everyones_lists(model: Model, k: int, steering: Steering) -> pd.DataFrame:
    """The same rows as `recommend` gives each user."""
    check_length(k)
    data, forest = model.data, model.forest
    factors, barred = steering.factors(model), np.flatnonzero(~steering.permitted(data))
    dropped = steering.dropped(data)

    def lists(users: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        histories = data.likes[users]
        seen = histories + data.dislikes[users]
        if dropped:
            histories.data[np.isin(histories.indices, dropped)] = 0
            histories.eliminate_zeros()
        keys = ranking_keys(forest.scores(forest.user_weights(histories) * factors), model.fallback_keys)
        keys[:, barred] = -np.inf
        items = best_first(rule_out(keys, seen), k)
        return items, np.take_along_axis(keys, items, 1)

    parts = map_batches(lists, np.arange(len(data.users)), max(len(data.items), forest.n_clusters))
    items, keys = (np.vstack(part) for part in zip(*parts, strict=True))
    users, places = np.nonzero(np.isfinite(keys))
    items, keys = items[users, places], keys[users, places]
    return pd.DataFrame(
        {
            "user": data.users[users],
            "rank": places + 1,
            "item": data.items[items],
            "title": data.titles[items],
            "score": keys * (keys > LEAST_SCORE),
        }
    )
