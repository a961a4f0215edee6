"""What is worked out about the clusters once, after training: names, near-twins, audiences and a map."""

from collections.abc import Iterator
from itertools import chain, count

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from ecf_core.arrays import best_first, row_entries, row_values
from ecf_core.data.dataset import Dataset
from ecf_core.model.forest import Forest
from ecf_core.training.map_positions import map_positions

CORE_TASTES = 10  # a user is in the audience of this many clusters, their strongest
TWIN_SIMILARITY = 0.3
BEST_KNOWN = 6
NAMED_FROM = 1 / 3  # of the members' weight; a weaker tag in a name would mislead


def chart_clusters(data: Dataset, forest: Forest) -> pd.DataFrame:
    """One row for each cluster, as in clusters.parquet."""
    clusters = np.arange(forest.n_clusters)
    audience = forest.audience_sizes(data.likes, CORE_TASTES)
    distances = np.clip(1 - forest.cluster_similarity, 0, None)
    np.fill_diagonal(distances, 0)
    heaviest = [forest.heaviest_members(cluster, BEST_KNOWN) for cluster in clusters]
    titles = data.titles.to_numpy(object)
    by_audience = best_first(audience, len(clusters))
    x, y = map_positions(forest.cluster_similarity).T
    return pd.DataFrame(
        {
            "cluster": clusters,
            "tags": forest.labels,
            "tree": clusters // (forest.n_clusters // forest.trees),
            "name": _distinct_names(data, _name_tags(data, forest), heaviest, by_audience),
            "group": _group_leaders(distances, by_audience),
            "members": forest.sizes,
            "audience": audience,
            "best_known": [titles[i[best_first(data.popularity[i], len(i))]].tolist() for i in heaviest],
            "x": x,
            "y": y,
        }
    )


def _group_leaders(distances: NDArray[np.floating], by_audience: NDArray[np.intp]) -> NDArray[np.intp]:
    """Near-twins form a group, which the one with the largest audience leads."""
    if len(distances) == 1:
        return by_audience
    tree = linkage(squareform(distances, checks=False), "average")
    groups = fcluster(tree, 1 - TWIN_SIMILARITY, "distance") - 1
    return by_audience[np.unique(groups[by_audience], return_index=True)[1]][groups]


def _name_tags(data: Dataset, forest: Forest) -> list[list[str]]:
    """Each label's first two tags that a good part of the cluster has, or else its first."""
    weights, totals = (forest.members @ data.item_tags).tocsr(), forest.members.sum(axis=1)
    names = []
    for cluster, label in enumerate(forest.labels):
        held = row_entries(weights, cluster)[
            row_values(weights, cluster) >= NAMED_FROM * totals[cluster]
        ].tolist()
        strong = [tag for tag in label if data.tag_number(tag) in held]
        names.append(strong[:2] or label[:1])
    return names


def _distinct_names(
    data: Dataset, labels: list[list[str]], heaviest: list[NDArray[np.integer]], order: NDArray[np.intp]
) -> list[str]:
    """Each cluster in turn takes the first of its possible names that is still free."""
    owners: dict[str, int] = {}
    for cluster in order:
        names = _possible_names(data, labels[cluster], heaviest[cluster])
        owners[next(name for name in names if name not in owners)] = cluster
    return sorted(owners, key=owners.__getitem__)


def _possible_names(data: Dataset, tags: list[str], members: NDArray[np.integer]) -> Iterator[str]:
    """The tags and one member as an example: one that has those tags, or some of them, if any does."""
    held = {item: sum(tag in data.tag_lists[item] for tag in tags) for item in members}
    examples = sorted([item for item in members if held[item]] or members, key=lambda item: -held[item])
    names = (f"{' & '.join(tags) or 'Untagged'}, like {data.titles[item]}" for item in examples)
    first = next(names, "Empty")
    return chain([first], names, (f"{first} #{number}" for number in count(2)))
