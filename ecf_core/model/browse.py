"""Look through the clusters, into one of them, or from an item outwards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive, row_entries
from ecf_core.errors import EcfError
from ecf_core.model.model import Model
from ecf_core.model.recommend import check_length

SEARCHED_MEMBERS = 20


def overview(model: Model, search: str = "", tree: int | None = None, twins: bool = True) -> pd.DataFrame:
    """Clusters that have members, largest audience first. Without `twins`, one stands for each group."""
    lists = {column: model.atlas[column].map(list) for column in ("tags", "best_known")}
    table = model.atlas.assign(name=model.names, theme=model.themes, **lists)
    keep = model.forest.sizes > 0
    if tree is not None:
        if not 0 <= tree < model.forest.trees:
            raise EcfError(f"Unknown tree {tree}. They run from 0 to {model.forest.trees - 1}.")
        keep &= table["tree"].to_numpy() == tree
    if text := search.strip():
        keep &= _matching_clusters(model, text)
    order = best_first(table["audience"].to_numpy(), len(table))
    order = order[keep[order]]
    return table.iloc[order if twins else model.one_of_each_group(order)].reset_index(drop=True)


def varied(clusters: pd.DataFrame) -> pd.DataFrame:
    """An overview with the themes taking turns, so that the most popular one does not fill the top."""
    return clusters.iloc[np.argsort(clusters.groupby("theme").cumcount().to_numpy(), kind="stable")]


def members(model: Model, cluster: int) -> pd.DataFrame:
    items = model.forest.heaviest_members(cluster, len(model.data.items))
    weights = model.forest.members[[cluster]].toarray()[0]
    return model.item_table(
        items, weight=weights[items], tags=model.tags_of(items), fans=model.data.popularity[items]
    )


def tag_shares(model: Model, cluster: int) -> pd.DataFrame:
    """For each tag of the label: its share of the members, of their weight, and of the catalogue."""
    label = model.forest.labels[cluster]
    has_tag = model.data.item_tags[:, [model.data.tag_number(tag) for tag in label]].toarray()
    weights = model.forest.members[[cluster]].toarray()[0]
    return pd.DataFrame(
        {
            "tag": label,
            "members": (weights > 0) @ has_tag / max(model.forest.sizes[cluster], 1),
            "weight": weights @ has_tag / max(weights.sum(), 1e-30),
            "catalogue": has_tag.mean(0),
        }
    )


def nearest_clusters(model: Model, cluster: int, k: int = 10) -> pd.DataFrame:
    similarity = model.forest.cluster_similarity[cluster].copy()
    similarity[cluster] = 0
    near = best_positive(similarity, k)
    return model.cluster_table(
        near, similarity=similarity[near], twin=model.groups[near] == model.groups[cluster]
    )


def clusters_of_item(model: Model, item: int) -> pd.DataFrame:
    weights = model.forest.item_weights[[item]].toarray()[0]
    clusters = best_positive(weights, len(weights))
    return model.cluster_table(clusters, weight=weights[clusters])


def similar_items(model: Model, item: int, k: int = 10) -> pd.DataFrame:
    check_length(k)
    directions = model.forest.item_directions
    similarity = directions @ directions[[item]].toarray()[0]
    similarity[item] = 0
    near = best_positive(similarity, k)
    return model.item_table(near, similarity=similarity[near], tags=model.tags_of(near))


def liked_items(model: Model, user: int) -> pd.DataFrame:
    """A user's history, best known first."""
    items = row_entries(model.data.likes, user)
    items = items[best_first(model.data.popularity[items], len(items))]
    return model.item_table(items, tags=model.tags_of(items))


def find_items(model: Model, text: str, k: int) -> pd.DataFrame:
    """The best-known items with this text in their title."""
    return model.item_table(
        best_positive(contains(model.data.titles, text.strip()) * (model.data.popularity + 1.0), k)
    )


def contains(texts: pd.Index, text: str) -> NDArray[np.bool_]:
    return np.asarray(texts.str.contains(text, case=False, regex=False))


def _matching_clusters(model: Model, text: str) -> NDArray[np.bool_]:
    """By name, by a tag of the label, or by the title of a leading member."""
    words = pd.Index(
        ["\n".join([name, *label]) for name, label in zip(model.names, model.forest.labels, strict=True)]
    )
    found, titled = contains(words, text).copy(), contains(model.data.titles, text)
    for cluster in np.flatnonzero(model.forest.members @ titled):
        found[cluster] |= titled[model.forest.heaviest_members(cluster, SEARCHED_MEMBERS)].any()
    return found
