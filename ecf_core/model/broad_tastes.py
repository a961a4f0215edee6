"""About thirty broad tastes, each a family of clusters: its niches. They move no score."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first
from ecf_core.data.dataset import Dataset
from ecf_core.model.cluster_vectors import cluster_vectors, unit
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.naming import (
    NAMED_FROM,
    DistinctNames,
    best_examples,
    phrase,
    possible_names,
    short_title,
)
from ecf_core.model.telling_tags import telling_tags

MOST_TASTES, NICHES_EACH, ITERATIONS = 30, 4, 20
LEAST_SHARE = 0.1  # a broad taste is a mixture, so its tags are weaker than a cluster's
MAP_WEIGHT = 0.6


@kept
def broad_taste_of(model: Model) -> pd.DataFrame:
    """`broad_taste` and `broad_name` for each cluster. A format 2 run has neither, so they follow its map."""
    if "broad_taste" in model.atlas:
        return model.atlas[["broad_taste", "broad_name"]]
    members, audience = model.forest.members, model.atlas["audience"].to_numpy()
    places = model.atlas[["x", "y"]].to_numpy()
    places = MAP_WEIGHT * (places - places.mean(0)) / places.std(0).clip(1e-12)
    vectors = np.hstack([cluster_vectors(model.data, members), places])
    tastes = find_tastes(vectors, audience, model.forest.sizes > 0)
    names = name_tastes(model.data, pooled_members(members, tastes, audience), {})
    return pd.DataFrame({"broad_taste": tastes, "broad_name": names[tastes]})


def find_tastes(
    vectors: NDArray[np.floating], audience: NDArray[np.integer], live: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Each cluster's broad taste, by k-means. They are numbered from the largest audience down."""
    weights = np.sqrt(audience + 1.0) * live + 1e-12
    centres = _first_centres(vectors, weights, int(np.clip(live.sum() // NICHES_EACH, 1, MOST_TASTES)))
    for _ in range(ITERATIONS):
        tastes = np.unique(_distances(vectors, centres).argmin(1), return_inverse=True)[1]
        pools = csr_array((weights, (tastes, np.arange(len(tastes)))))
        centres = pools @ vectors / pools.sum(axis=1)[:, None]
    return np.argsort(best_first(np.bincount(tastes, (audience + 1.0) * live), len(centres)))[tastes]


def taste_centres(vectors: NDArray[np.floating], tastes: NDArray[np.integer]) -> NDArray[np.float32]:
    return unit(csr_array((np.ones(len(tastes)), (tastes, np.arange(len(tastes))))) @ vectors)


def pooled_members(
    members: csr_array, tastes: NDArray[np.integer], audience: NDArray[np.integer]
) -> csr_array:
    """Broad tastes × items: the niches' members, each niche counting by the root of its audience."""
    weights = np.sqrt(audience + 1.0) / np.maximum(members.sum(axis=1), 1e-30)
    pooled = csr_array((weights, (tastes, np.arange(len(tastes))))) @ members
    # An item that is spread over many broad tastes says little about any of them.
    return csr_array(pooled.multiply(pooled).multiply(1 / np.maximum(pooled.sum(axis=0), 1e-30)))


@kept
def like_parts(model: Model) -> csr_array:
    """Items × clusters: how a like of the item is shared among its clusters, in proportion to membership."""
    memberships = model.forest.memberships
    return csr_array(memberships.multiply(1 / np.maximum(memberships.sum(axis=1), 1e-30)[:, None]))


def taste_tags(data: Dataset, pooled: csr_array) -> list[dict[str, float]]:
    tags = data.label_tags
    labels = telling_tags(pooled, tags.items, tags.names, LEAST_SHARE)
    return [{tags.names[tag]: share for tag, share in label.items()} for label in labels]


def name_tastes(data: Dataset, pooled: csr_array, kept_names: dict[int, str]) -> NDArray[np.object_]:
    distinct = DistinctNames(kept_names.values())
    names = [
        kept_names.get(taste) or distinct.first_free(_possible_names(data, *about), taste)
        for taste, about in enumerate(zip(taste_tags(data, pooled), best_examples(data, pooled), strict=True))
    ]
    return np.array(names, object)


def _possible_names(data: Dataset, tags: dict[str, float], examples: list[int]) -> Iterator[str]:
    """Tags alone if they can do it, as these names are written on the map."""
    strong = {tag: share for tag, share in tags.items() if share >= NAMED_FROM}
    usable = strong or {tag: share for tag, share in tags.items() if tag[:1].isalpha()}
    if sum(usable.values()) < NAMED_FROM / 2:
        usable = {}
    pairs = list(combinations(usable, 2))[:2] or combinations(usable, 1)
    yield from (phrase({tag: usable[tag] for tag in pair}) for pair in pairs)
    titles = {item: short_title(data.titles[item]) for item in examples}
    yield from possible_names(data, dict(list(strong.items())[:1]), examples, titles)


def _first_centres(
    vectors: NDArray[np.floating], weights: NDArray[np.floating], count: int
) -> NDArray[np.floating]:
    """Greedy k-means++: of a few candidates, the one that leaves the least distance."""
    random, chosen, nearest = np.random.default_rng(0), [], np.full(len(vectors), 1e6)
    for _ in range(count):
        odds = weights * nearest + 1e-30
        candidates = random.choice(len(vectors), 8, p=odds / odds.sum())
        left = np.minimum(nearest[:, None], _distances(vectors, vectors[candidates]))
        best = (weights @ left).argmin()
        chosen.append(candidates[best])
        nearest = left[:, best]
    return vectors[chosen]


def _distances(vectors: NDArray[np.floating], centres: NDArray[np.floating]) -> NDArray[np.floating]:
    """Squared."""
    centres = centres.astype(vectors.dtype)
    return ((vectors**2).sum(1)[:, None] - 2 * vectors @ centres.T + (centres**2).sum(1)).clip(0)
