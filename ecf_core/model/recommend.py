"""Ranked lists, each row with its reason."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive
from ecf_core.errors import EcfError
from ecf_core.model.query import Query
from ecf_core.model.sentences import reasons


def check_length(k: int, name: str = "k") -> None:
    if k < 1:
        raise EcfError(f"{name} must be at least 1, not {k}.")


def top_items(query: Query, k: int) -> NDArray[np.intp]:
    """Fewer than k when no more are left to list."""
    check_length(k)
    best = best_first(query.keys, k)
    return best[np.isfinite(query.keys[best])]


def driving_tastes(query: Query, k: int) -> pd.DataFrame:
    """Each group of near-twins' share of the top k's scores, largest first, under its strongest cluster."""
    model = query.model
    carried = model.forest.paths(query.user_weights, top_items(query, k)).sum(0)
    by_group = np.bincount(model.groups, carried)
    clusters = model.one_of_each_group(best_positive(carried, len(carried)))
    shares = by_group[model.groups[clusters]] / carried.sum()
    order = best_first(shares, len(shares))
    return model.cluster_table(clusters[order], share=shares[order])


def recommend(query: Query, k: int) -> pd.DataFrame:
    model, items = query.model, top_items(query, k)
    return pd.DataFrame(
        {
            "user": query.user,
            "rank": np.arange(len(items)) + 1,
            "item": model.item_ids[items],
            "title": model.titles[items],
            "score": query.scores[items],
            "reason": reasons(model, query.history, query.user_weights, items),
        }
    )
