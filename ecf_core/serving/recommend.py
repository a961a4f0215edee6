"""Ranked lists, each row with its reason."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.errors import EcfError
from ecf_core.serving.query import Query
from ecf_core.serving.ranking import best_first, best_positive
from ecf_core.serving.sentences import reason

COLUMNS = ["user", "rank", "item", "title", "score", "reason"]


def check_length(k: int, name: str = "k") -> None:
    if k < 1:
        raise EcfError(f"{name} must be at least 1, not {k}.")


def top_items(query: Query, k: int) -> NDArray[np.intp]:
    """Fewer than k when no more are left to list."""
    check_length(k)
    best = best_first(query.keys, k)
    return best[np.isfinite(query.keys[best])]


def contributions(query: Query, items: NDArray[np.intp]) -> NDArray[np.float64]:
    """Eq. 3, items × clusters: each row adds up to that item's score."""
    return query.model.forest.item_weights[items].toarray() * query.user_weights


def driving_tastes(query: Query, k: int) -> pd.DataFrame:
    """Each group of near-twins' share of the top k's scores, largest first, under its strongest cluster."""
    model, carried = query.model, contributions(query, top_items(query, k)).sum(0)
    by_group = np.bincount(model.groups, carried)
    clusters = model.one_of_each_group(best_positive(carried, len(carried)))
    shares = by_group[model.groups[clusters]] / carried.sum()
    order = best_first(shares, len(shares))
    return model.cluster_table(clusters[order], share=shares[order])


def recommend(queries: Iterable[Query], k: int) -> pd.DataFrame:
    rows = []
    for query in queries:
        model, items = query.model, top_items(query, k)
        for rank, (item, paths) in enumerate(zip(items, contributions(query, items), strict=True), 1):
            why = reason(query, item, paths)
            rows.append((query.user, rank, model.item_ids[item], model.titles[item], query.scores[item], why))
    return pd.DataFrame(rows, columns=COLUMNS)
