"""Recommend whole clusters, as named bundles of unseen items."""

import numpy as np
import pandas as pd

from ecf_core.arrays import best_first, best_positive, row_entries, row_values
from ecf_core.model.query import Query
from ecf_core.model.recommend import check_length

MOST_SIMILAR = 0.15  # between the clusters of two playlists
FEWEST_ITEMS = 3


def playlists(query: Query, k: int, size: int) -> pd.DataFrame:
    """Up to k bundles. A bundle is worth its cluster's paths to its items; no item comes twice."""
    check_length(k)
    check_length(size, "size")
    model, forest = query.model, query.model.forest
    free = np.isfinite(query.keys)

    def bundle(cluster: np.integer) -> tuple[np.ndarray, np.ndarray]:
        members, weights = row_entries(forest.members, cluster), row_values(forest.members, cluster)
        best = best_positive(weights * free[members], size)
        return members[best], weights[best] * query.user_weights[cluster]

    tastes = np.flatnonzero(query.user_weights)
    worth = np.array([bundle(cluster)[1].sum() for cluster in tastes])
    chosen: list[np.integer] = []
    rows = []
    names = model.names
    for cluster in model.one_of_each_group(tastes[best_first(worth, len(tastes))]):
        items, paths = bundle(cluster)
        if (
            len(items) < min(size, FEWEST_ITEMS)
            or (forest.cluster_similarity[cluster, chosen] > MOST_SIMILAR).any()
        ):
            continue
        chosen.append(cluster)
        free[items] = False
        heading = (len(chosen), cluster, names[cluster], forest.labels[cluster].copy())
        rows += [
            (*heading, model.item_ids[i], model.titles[i], path) for i, path in zip(items, paths, strict=True)
        ]
        if len(chosen) == k:
            break
    return pd.DataFrame(
        rows, columns=["playlist", "cluster", "name", "tags", "item", "title", "contribution"]
    )
