"""Every user's list at once."""

from itertools import chain

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, map_batches, row_entries
from ecf_core.model.model import Model
from ecf_core.model.ranking import LEAST_SCORE, ranking_keys, rule_out
from ecf_core.model.recommend import check_length
from ecf_core.model.sentences import reasons
from ecf_core.model.steering import Steering


def everyones_lists(model: Model, k: int, steering: Steering, with_reasons: bool) -> pd.DataFrame:
    """The same rows as `recommend` gives each user."""
    check_length(k)
    data, forest = model.data, model.forest
    factors, barred = steering.factors(model), np.flatnonzero(~steering.permitted(data))
    dropped = steering.dropped(data)

    def lists(users: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.float64], list[str]]:
        histories = data.likes[users]
        seen = histories + data.dislikes[users]
        if dropped:
            histories.data[np.isin(histories.indices, dropped)] = 0
            histories.eliminate_zeros()
        weights = forest.user_weights(histories) * factors
        keys = ranking_keys(forest.scores(weights), model.fallback_keys)
        keys[:, barred] = -np.inf
        items = best_first(rule_out(keys, seen), k)
        keys, sentences = np.take_along_axis(keys, items, 1), []
        if with_reasons:
            for row, listed in enumerate(np.isfinite(keys)):
                sentences += reasons(model, row_entries(histories, row), weights[row], items[row, listed])
        return items, keys, sentences

    parts = map_batches(lists, np.arange(len(data.users)), max(len(data.items), forest.n_clusters))
    item_parts, key_parts, sentences = zip(*parts, strict=True)
    items, keys = np.vstack(item_parts), np.vstack(key_parts)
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
        | ({"reason": list(chain.from_iterable(sentences))} if with_reasons else {})
    )
