"""Look through the broad tastes and clusters, into one of them, or from an item outwards."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive, row_entries, unit_rows
from ecf_core.errors import EcfError
from ecf_core.model.broad_tastes import broad_taste_of, taste_examples, taste_likes, taste_tags
from ecf_core.model.cluster_search import match_clusters
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.naming import BEST_KNOWN, best_examples
from ecf_core.model.tag_shares import TRUE_SHARE, label_shares


def overview(
    model: Model,
    search: str = "",
    tree: int | None = None,
    twins: bool = True,
    broad_taste: int | None = None,
) -> pd.DataFrame:
    """Clusters that have members: best match first, or with no search the largest audience.

    Without `twins`, one stands for each group.
    """
    table, keep = _cluster_table(model).assign(name=model.names), model.forest.sizes > 0
    if tree is not None:
        if not 0 <= tree < model.forest.trees:
            raise EcfError(f"Unknown tree {tree}. They run from 0 to {model.forest.trees - 1}.")
        keep &= table["tree"].to_numpy() == tree
    if broad_taste is not None:
        keep &= table["broad_taste"].to_numpy() == broad_taste_number(model, broad_taste)
    order = np.argsort(-table["audience"].to_numpy(), kind="stable")
    if search.strip():
        table = table.join(match_clusters(model, search))
        rank = table.pop("rank").to_numpy(float)
        keep &= ~np.isnan(rank)
        order = order[np.argsort(-rank[order], kind="stable")]
    order = order[keep[order]]
    return _own_lists(table.iloc[order if twins else model.one_of_each_group(order)])


def describe(model: Model, cluster: int) -> pd.Series:
    """One cluster's row of the overview, with its automatic name. It may have no members."""
    return _cluster_table(model).iloc[cluster]


def broad_tastes(model: Model) -> pd.DataFrame:
    """The families of clusters, with the share of all likes that falls to each, largest first."""
    return _own_lists(_taste_table(model))


def broad_taste_number(model: Model, taste: int | str) -> int:
    known = {str(number): number for number in _taste_table(model)["broad_taste"].tolist()}
    if str(taste) not in known:
        raise EcfError(f"Unknown broad taste {str(taste)!r}. They run from 0 to {max(known.values())}.")
    return known[str(taste)]


def example_items(model: Model, clusters: NDArray[np.integer]) -> list[list[int]]:
    return best_examples(model.data, model.forest.members[clusters])


@kept
def _cluster_table(model: Model) -> pd.DataFrame:
    labels = label_shares(model.data, model.forest, np.arange(model.forest.n_clusters))
    return model.atlas.assign(
        shares=[[round(tag.share, 4) for tag in label] for label in labels],
        weak_tags=[[tag.tag for tag in label if not tag.true] for label in labels],
        **broad_taste_of(model).to_dict("series"),
    )


@kept
def _taste_table(model: Model) -> pd.DataFrame:
    data, clusters = model.data, broad_taste_of(model)
    tastes = clusters["broad_taste"].to_numpy()
    likes = taste_likes(data, model.forest, tastes)
    labels = [
        {tag: share for tag, share in label.items() if share >= TRUE_SHARE}
        for label in taste_tags(data, likes)
    ]
    examples = taste_examples(data, likes)
    table = pd.DataFrame(
        {
            "broad_taste": np.arange(len(labels)),
            "name": clusters.groupby("broad_taste")["broad_name"].first(),
            "tags": [list(label) for label in labels],
            "shares": [[round(share, 4) for share in label.values()] for label in labels],
            "niches": np.bincount(tastes, model.forest.sizes > 0).astype(int),
            "share_of_likes": likes.sum(axis=1) / max(likes.sum(), 1e-30),
            "best_known": [model.titles[items[:BEST_KNOWN]].tolist() for items in examples],
            "best_known_items": [model.item_ids[items[:BEST_KNOWN]].tolist() for items in examples],
        },
        np.arange(len(labels)),
    )
    return table[table["niches"] > 0].sort_values("share_of_likes", ascending=False, kind="stable")


def _own_lists(table: pd.DataFrame) -> pd.DataFrame:
    """With copies of its lists, so that editing a result cannot change the run."""
    lists = table.columns.intersection(["tags", "shares", "weak_tags", "best_known", "best_known_items"])
    return table.assign(**{column: table[column].map(list) for column in lists}).reset_index(drop=True)


def members(model: Model, cluster: int) -> pd.DataFrame:
    items = model.forest.heaviest_members(cluster, len(model.data.items))
    weights = model.forest.members[[cluster]].toarray()[0]
    return model.item_table(
        items, weight=weights[items], tags=model.tags_of(items), fans=model.data.popularity[items]
    )


def tag_share_table(model: Model, cluster: int) -> pd.DataFrame:
    """For each tag of the label: its share of the members, of their weight, and of the catalogue."""
    label, tags = model.forest.labels[cluster], model.data.label_tags
    has_tag = tags.items[:, tags.names.get_indexer(label)].toarray()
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
    directions = unit_rows(model.forest.members)
    similarity = directions @ directions[[cluster]].toarray()[0]
    similarity[cluster] = 0
    near = best_positive(similarity, k)
    return model.cluster_table(
        near, similarity=similarity[near], twin=model.groups[near] == model.groups[cluster]
    )


def clusters_of_item(model: Model, item: int) -> pd.DataFrame:
    weights = model.forest.item_weights[[item]].toarray()[0]
    clusters = best_positive(weights, len(weights))
    return model.cluster_table(clusters, weight=weights[clusters])


def liked_items(model: Model, user: int) -> pd.DataFrame:
    """A user's history, best known first."""
    items = row_entries(model.data.likes, user)
    items = items[best_first(model.data.popularity[items], len(items))]
    return model.item_table(items, tags=model.tags_of(items))
