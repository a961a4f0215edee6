"""What is worked out about the clusters once, after training: names, near-twins, broad tastes and a map."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first, in_batches, row_entries, row_values, unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.model.broad_tastes import broad_taste_of, find_tastes, name_tastes, taste_likes
from ecf_core.model.cluster_vectors import cluster_vectors
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.naming import (
    BEST_KNOWN,
    HEAVY,
    DistinctNames,
    best_examples,
    name_parts,
    name_tags,
    possible_names,
    short_title,
)
from ecf_core.model.tag_shares import label_shares
from ecf_core.training.map_positions import beside, map_positions

CORE_TASTES = 10  # a user is in the audience of this many clusters, their strongest
TWIN_SIMILARITY = 0.5


def chart_clusters(data: Dataset, forest: Forest, earlier: Model | None = None) -> pd.DataFrame:
    """One row for each cluster, as in clusters.parquet.

    If the forest continues `earlier`, the clusters that both have keep their names, broad tastes and places.
    """
    audience = forest.audience_sizes(data.histories, CORE_TASTES)
    by_audience = best_first(audience, forest.n_clusters)
    examples, titles = best_examples(data, forest.members), data.titles.to_numpy(object)
    vectors, live = cluster_vectors(data, forest.members), forest.sizes > 0
    if earlier is None:
        tastes = find_tastes(vectors, audience, live)
        places, kept_names, kept_broad_names = map_positions(vectors, tastes), {}, {}
    else:
        # A number that had no members and now has some is a new cluster.
        old = np.flatnonzero((earlier.forest.sizes > 0) | ~live[: earlier.forest.n_clusters])
        tastes, places = _continued_map(earlier, old, vectors, live)
        gone, old_tastes = _gone_words(earlier, data), broad_taste_of(earlier).groupby("broad_taste")
        kept_names = _still_right(earlier.atlas["name"][old], gone)
        kept_broad_names = _still_right(old_tastes["broad_name"].first(), gone)
    broad_names = name_tastes(data, taste_likes(data, forest, tastes), kept_broad_names)
    return pd.DataFrame(
        {
            "cluster": np.arange(forest.n_clusters),
            "tags": forest.labels,
            "tree": forest.tree_of.astype(int),
            "name": _names(data, forest, examples, by_audience, kept_names),
            "group": _group_leaders(forest.members, by_audience),
            "members": forest.sizes,
            "audience": audience,
            "best_known": [titles[items[:BEST_KNOWN]].tolist() for items in examples],
            "x": places.real,
            "y": places.imag,
            "broad_taste": tastes,
            "broad_name": broad_names[tastes],
        }
    )


def _group_leaders(members: csr_array, by_audience: NDArray[np.intp]) -> NDArray[np.intp]:
    """From the largest audience down, a cluster that is in no group leads one of its free near-twins."""
    directions, leaders = unit_rows(members), np.full(len(by_audience), -1)
    transposed = directions.T.tocsr()
    for batch in in_batches(by_audience, 2048):
        batch = batch[leaders[batch] < 0]
        similarity = directions[batch] @ transposed
        for row, cluster in enumerate(batch.tolist()):
            if leaders[cluster] < 0:
                twins = row_entries(similarity, row)[row_values(similarity, row) >= TWIN_SIMILARITY]
                leaders[twins[leaders[twins] < 0]] = leaders[cluster] = cluster
    return leaders


def _names(
    data: Dataset, forest: Forest, examples: list[list[int]], order: NDArray[np.intp], kept: dict[int, str]
) -> list[str]:
    """Each cluster in turn takes the first of its possible names that is still free."""
    names = kept | ({} if forest.popularity_cluster is None else {forest.popularity_cluster: "Widely liked"})
    distinct = DistinctNames(names.values())
    heavy = best_examples(data, forest.members, HEAVY)
    for cluster, label in zip(order.tolist(), label_shares(data, forest, order), strict=True):
        if cluster not in names:
            starts = name_tags(data, {tag: share for tag, share, true in label if true})
            options = possible_names(data, starts, heavy[cluster], examples[cluster])
            names[cluster] = distinct.first_free(options, cluster)
    return [names[cluster] for cluster in range(len(order))]


def _continued_map(
    earlier: Model, old: NDArray[np.intp], vectors: NDArray[np.floating], live: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], NDArray[np.complex128]]:
    """A new cluster joins the broad taste of the most similar earlier one, and lies beside it."""
    hosts = old[live[old]] if live[old].any() else old
    born, nearest = np.setdiff1d(np.arange(len(live)), old), np.arange(len(live))
    for batch in in_batches(born, len(hosts)):
        nearest[batch] = hosts[(vectors[batch] @ vectors[hosts].T).argmax(1)]
    places = (earlier.atlas["x"].to_numpy(float) + 1j * earlier.atlas["y"].to_numpy(float))[nearest]
    places[born] = beside(places[born], born)
    return broad_taste_of(earlier)["broad_taste"].to_numpy()[nearest], places


def _gone_words(earlier: Model, data: Dataset) -> set[str]:
    """The titles and tags that the new data no longer has, as a name would spell them."""
    old, new = earlier.data.titles, data.titles
    titles = set(map(short_title, old.difference(new))) - set(map(short_title, new.difference(old)))
    # A title phrase may come and go with the catalogue, and still be true of the members.
    tags = earlier.data.tags.difference(data.label_tags.names).union(list(data.report.hidden_tags))
    return {text.casefold() for text in (*old.difference(new), *titles, *tags)}


def _still_right(names: pd.Series, gone: set[str]) -> dict[int, str]:
    """By number, the names that mention no forgotten item and no hidden tag."""
    return {number: name for number, name in names.to_dict().items() if gone.isdisjoint(name_parts(name))}
