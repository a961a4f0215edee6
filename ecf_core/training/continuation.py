"""Carry an earlier model's clusters into a new fit, so that a cluster's number keeps its meaning."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from ecf_core.arrays import indicator, unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.model.cluster_matching import successors
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.settings import MOST_CLUSTERS

NEWBORN = -1
CHANGED_BELOW = 0.5  # a cluster with a lower cosine to its earlier members is another taste


class Inheritance(NamedTuple):
    """The clusters to train, tree after tree, over the items that are liked now."""

    memberships: csr_array  # the earlier ones
    founders: csr_array  # one item for each newborn cluster
    tree_of: NDArray[np.integer]
    numbers: NDArray[np.integer]  # in the earlier model, or NEWBORN


def inheritance(earlier: Model, data: Dataset, seed: int) -> Inheritance:
    """Each tree gains clusters in step with the items that are liked for the first time, which found them."""
    forest, liked = earlier.forest, np.flatnonzero(data.popularity)
    places = earlier.data.items.get_indexer(data.items[liked])
    known = (places >= 0) & (earlier.data.popularity[places] > 0)
    memberships = _rows(forest.memberships, np.where(known, places, -1))
    live = np.unique(memberships.indices[memberships.indices != forest.popularity_cluster])

    sizes = np.bincount(forest.tree_of[live], minlength=forest.trees)
    newcomers = np.flatnonzero(~known if not known.all() else known)
    growth = np.count_nonzero(~known) / np.count_nonzero(earlier.data.popularity)
    births = np.bincount(forest.tree_of[forest.sizes > 0], minlength=forest.trees) * growth
    births = np.minimum(births.round().astype(int), MOST_CLUSTERS - sizes).clip(sizes == 0, len(newcomers))
    random, likes = np.random.default_rng(seed), data.popularity[liked][newcomers]
    founders = np.concatenate([random.choice(newcomers, n, False, likes / likes.sum()) for n in births])

    tree_of = np.append(forest.tree_of[live], np.arange(forest.trees).repeat(births))
    order, shape = np.argsort(tree_of, kind="stable"), (len(liked), len(tree_of))
    memberships = hstack([memberships[:, live], csr_array((len(liked), len(founders)))], "csr", np.float32)
    return Inheritance(
        memberships[:, order],
        indicator(founders, len(live) + np.arange(len(founders)), shape)[:, order],
        tree_of[order],
        np.append(live, np.full(len(founders), NEWBORN))[order],
    )


def under_earlier_numbers(
    forest: Forest, data: Dataset, earlier: Model, numbers: NDArray[np.integer]
) -> Forest:
    """`numbers` are those that the clusters started from. One that has changed too much loses its own."""
    if len(numbers) < forest.n_clusters:  # the last is for popularity, and was added after training
        popular = earlier.forest.popularity_cluster
        numbers = np.append(numbers, NEWBORN if popular is None else popular)
    places = earlier.data.items.get_indexer(data.items)
    shared = np.flatnonzero(places >= 0)
    before = unit_rows(_rows(earlier.forest.memberships[places[shared]].T.tocsr(), numbers))
    cosines = before.multiply(unit_rows(forest.members[:, shared])).sum(axis=1)
    return _renumbered(forest, np.where(cosines >= CHANGED_BELOW, numbers, NEWBORN), earlier.forest)


def under_matching_numbers(forest: Forest, data: Dataset, earlier: Model) -> Forest:
    """For a recipe that cannot continue: a cluster takes the number of an earlier one with its members."""
    model = Model(data=data, forest=forest, atlas=pd.DataFrame())
    found = successors(earlier, model, list(range(earlier.forest.n_clusters)))
    numbers = np.full(forest.n_clusters, NEWBORN)
    numbers[list(found.values())] = list(found)
    return _renumbered(forest, numbers, earlier.forest)


def _renumbered(forest: Forest, numbers: NDArray[np.integer], earlier: Forest) -> Forest:
    """Newborn clusters come last. An earlier number that no cluster takes is retired: it has no members."""
    kept = np.flatnonzero(numbers != NEWBORN)
    sources = np.full(earlier.n_clusters, -1)
    sources[numbers[kept]] = kept
    sources = np.append(sources, np.flatnonzero((numbers == NEWBORN) & (forest.sizes > 0)))
    taken, votes = sources >= 0, forest.voting

    def columns(array: csr_array) -> csr_array:
        return _rows(array.T.tocsr(), sources).T.tocsr()

    if votes.centres is None:
        votes = replace(votes, vectors=votes.vectors[:, sources] * taken)
    else:
        votes = replace(votes, centres=votes.centres[sources] * taken[:, None])
    return replace(
        forest,
        memberships=columns(forest.memberships),
        voting=replace(votes, direct=columns(votes.direct)),
        labels=[forest.labels[source] if source >= 0 else [] for source in sources],
        tree_of=np.where(taken, forest.tree_of[sources], np.resize(earlier.tree_of, len(sources))),
    )


def _rows(array: csr_array, rows: NDArray[np.integer]) -> csr_array:
    """An empty row for each -1."""
    present = np.flatnonzero(rows >= 0)
    return indicator(present, rows[present], (len(rows), array.shape[0])) @ array
