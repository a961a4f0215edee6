"""Ranked lists, each row with its reason."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.errors import EcfError
from ecf_core.serving.query import Query
from ecf_core.serving.ranking import best_first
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


def recommend(queries: Iterable[Query], k: int) -> pd.DataFrame:
    rows = []
    for query in queries:
        model, items = query.model, top_items(query, k)
        leading = contributions(query, items).argmax(1)
        for rank, (item, cluster) in enumerate(zip(items, leading, strict=True), 1):
            why = reason(query, item, cluster)
            rows.append((query.user, rank, model.item_ids[item], model.titles[item], query.scores[item], why))
    return pd.DataFrame(rows, columns=COLUMNS)
