"""About thirty broad tastes, each a family of clusters: its niches. They move no score."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first
from ecf_core.data.dataset import Dataset
from ecf_core.model.cluster_vectors import cluster_vectors, unit
from ecf_core.model.forest import Forest
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.naming import (
    DistinctNames,
    best_examples,
    name_tags,
    phrase,
    possible_names,
    short_title,
)
from ecf_core.model.tag_kinds import is_period, tag_kinds
from ecf_core.model.telling_tags import telling_tags

MOST_TASTES, NICHES_EACH, ITERATIONS = 30, 4, 20
LEAST_SHARE = 0.1  # a broad taste is a mixture, so its tags are weaker than a cluster's
MIXTURE_FROM = 0.25
TITLE_ON_MAP = 20  # letters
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
    names = name_tastes(model.data, taste_likes(model.data, model.forest, tastes), {})
    return pd.DataFrame({"broad_taste": tastes, "broad_name": names[tastes]})


def find_tastes(
    vectors: NDArray[np.floating], audience: NDArray[np.integer], live: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """Each cluster's broad taste, by k-means. They are numbered from the largest audience down."""
    weights = np.sqrt(audience + 1.0) * live + 1e-12
    centres = _first_centres(vectors, weights, int(np.clip(live.sum() // NICHES_EACH, 1, MOST_TASTES)))
    for _ in range(ITERATIONS):
        tastes = np.unique(_distances(vectors, centres).argmin(1), return_inverse=True)[1]
        pools = _pools(tastes, weights)
        centres = pools @ vectors / pools.sum(axis=1)[:, None]
    return np.argsort(best_first(np.bincount(tastes, (audience + 1.0) * live), len(centres)))[tastes]


def taste_centres(vectors: NDArray[np.floating], tastes: NDArray[np.integer]) -> NDArray[np.float32]:
    return unit(_pools(tastes, np.ones(len(tastes))) @ vectors)


def taste_likes(data: Dataset, forest: Forest, tastes: NDArray[np.integer]) -> csr_array:
    """Broad tastes × items: the likes that fall to each."""
    return csr_array(taste_parts(forest, tastes).T.multiply(data.popularity + 1e-6))


def taste_parts(forest: Forest, tastes: NDArray[np.integer]) -> csr_array:
    """Items × broad tastes: `like_parts`, added up."""
    return like_parts(forest) @ _pools(tastes, np.ones(len(tastes))).T


def taste_examples(data: Dataset, likes: csr_array) -> list[list[int]]:
    """An item that is spread over many broad tastes says little about any of them, however well known."""
    return best_examples(data, csr_array(likes.multiply(1 / likes.sum(axis=0).clip(1e-30) ** 0.8)))


@kept
def like_parts(forest: Forest) -> csr_array:
    """Items × clusters: how a like of the item is shared among its clusters, in proportion to membership."""
    memberships = forest.memberships
    return csr_array(memberships.multiply(1 / np.maximum(memberships.sum(axis=1), 1e-30)[:, None]))


def taste_tags(data: Dataset, likes: csr_array) -> list[dict[str, float]]:
    return telling_tags(data, likes, LEAST_SHARE)


def name_tastes(data: Dataset, likes: csr_array, kept_names: dict[int, str]) -> NDArray[np.object_]:
    distinct = DistinctNames(kept_names.values())
    names = [
        kept_names.get(taste) or distinct.first_free(_possible_names(data, *about), taste)
        for taste, about in enumerate(zip(taste_tags(data, likes), taste_examples(data, likes), strict=True))
    ]
    return np.array(names, object)


def _possible_names(data: Dataset, tags: dict[str, float], examples: list[int]) -> Iterator[str]:
    """Tags alone if they can do it, as these names are written on the map."""
    kinds, starts = tag_kinds(data), name_tags(data, tags)
    yield from (phrase(start) for start in starts[:3] if len(start) > 1 or start[0] in kinds.title_phrases)
    usable = [tag for tag in tags if name_tags(data, {tag: 1})]
    parts = usable[:1]
    parts += [
        tag
        for tag in usable
        if kinds.stems[tag].isdisjoint(kinds.stems[usable[0]]) and tags[tag] > tags[usable[0]] / 2
    ][:1]
    if not starts and sum(tags[tag] for tag in parts) >= MIXTURE_FROM:
        # A mixture may still be told by its two commonest kinds of item, as in "1940s & 1950s".
        yield " & ".join(phrase([tag]) for tag in (sorted(parts) if all(map(is_period, parts)) else parts))
    yield from (phrase([tag]) for tag in tags if not starts and tags[tag] > 0.5 and tag not in kinds.minor)
    examples = sorted(examples, key=lambda item: len(short_title(data.titles[item])) > TITLE_ON_MAP)
    yield from (f"Like {short_title(data.titles[item])}" for item in examples[:1] if not starts)
    yield from possible_names(data, starts, examples, [])


def _pools(tastes: NDArray[np.integer], weights: NDArray[np.floating]) -> csr_array:
    """Broad tastes × clusters."""
    return csr_array((weights, (tastes, np.arange(len(tastes)))))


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
