"""Recommend whole clusters, as named bundles of unseen items."""

from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive, row_entries, row_values, unit_rows
from ecf_core.model.query import Query
from ecf_core.model.rules import CapCounter

MOST_SIMILAR = 0.15  # the cosine between the clusters of two playlists
FEWEST_ITEMS = 3


def playlists(query: Query, k: int, size: int) -> pd.DataFrame:
    """Up to k bundles. A bundle is worth its cluster's paths to its items; no item comes twice."""
    model, forest = query.model, query.model.forest
    item_factors = query.rules.boosted(forest.trend.astype(np.float64)) * np.isfinite(query.keys)

    def bundle(cluster: int) -> tuple[NDArray[np.integer], NDArray[np.floating]]:
        members, counter = row_entries(forest.members, cluster), CapCounter(query.rules)
        paths = row_values(forest.members, cluster) * item_factors[members] * query.user_weights[cluster]
        ranked = best_positive(paths, len(paths) if query.rules.column_caps else size)
        best = list(islice((p for p in ranked if not counter.admit(members[p])), min(size, len(ranked))))
        return members[best], paths[best]

    tastes = np.flatnonzero(query.user_weights)
    worth = np.array([bundle(cluster)[1].sum() for cluster in tastes.tolist()])
    candidates = model.one_of_each_group(tastes[best_first(worth, len(tastes))])
    directions, too_similar = unit_rows(forest.members[candidates]), np.zeros(len(candidates), bool)
    rows, count = [], 0
    for place, cluster in enumerate(candidates.tolist()):
        if count == k:
            break
        items, paths = bundle(cluster)
        if too_similar[place] or len(items) < min(size, FEWEST_ITEMS):
            continue
        count += 1
        item_factors[items] = 0
        too_similar |= directions @ directions[[place]].toarray()[0] > MOST_SIMILAR
        heading = (count, cluster, model.name_of(cluster), forest.labels[cluster].copy())
        rows += [
            (*heading, model.item_ids[i], model.titles[i], path) for i, path in zip(items, paths, strict=True)
        ]
    return pd.DataFrame(
        rows, columns=["playlist", "cluster", "name", "tags", "item", "title", "contribution"]
    )
