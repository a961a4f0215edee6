"""What speaks for an item having a tag that it lacks. No signal reads the item's own entry for that tag."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ecf_core.arrays import best_first, strongest_links, unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.model.forest import Forest

NEIGHBOURS = 50
CANDIDATES = 20  # for each item
AUDIENCE_DIRECTIONS = 128
RIDGE = 10.0


class Candidates(NamedTuple):
    """(item, tag) pairs, with a row of signals for each."""

    items: NDArray[np.intp]
    tags: NDArray[np.intp]
    signals: NDArray[np.floating]


def neighbours(directions: csr_array, count: int = NEIGHBOURS) -> csr_array:
    """Items × items: each unit row's cosines with its nearest other rows."""
    return strongest_links(directions, np.arange(directions.shape[0]), count, lambda cosines, *_: cosines)


@dataclass(frozen=True)
class Surroundings:
    """What is known of items apart from tags and clusters, so that every fit can share it."""

    by_fans: csr_array
    by_title: csr_array
    audience: NDArray[np.floating]

    @classmethod
    def of(cls, data: Dataset) -> "Surroundings":
        activity = np.maximum(np.diff(data.likes.indptr), 1)
        fans = unit_rows(csr_array(data.likes.T.multiply(activity**-0.5), dtype=np.float32))
        vectors, strengths, _ = randomized_svd(fans, AUDIENCE_DIRECTIONS, n_iter=3, random_state=0)
        # The constant word keeps the vocabulary from being empty; it carries no weight of its own.
        words = TfidfVectorizer(dtype=np.float32).fit([*data.titles, "title"]).transform(data.titles)
        audience = normalize(vectors * strengths**0.5 * (np.arange(len(strengths)) > 0))
        return cls(neighbours(fans), neighbours(csr_array(words), 20), audience)


def candidates(item_tags: csr_array, forest: Forest, around: Surroundings) -> Candidates:
    """The likeliest tags that each item lacks."""
    has_tag = item_tags.toarray()
    fitted = _regressed_tags(has_tag, around.audience)
    shares = [
        share
        for near in (neighbours(forest.item_directions), around.by_fans, around.by_title)
        for share in _tag_shares(near, item_tags)
    ]
    promise = np.where(has_tag > 0, -np.inf, fitted + sum(shares[1:], shares[0]).toarray() / len(shares))
    best = best_first(promise, CANDIDATES)
    items, places = np.nonzero(np.isfinite(np.take_along_axis(promise, best, 1)))
    tags = best[items, places]
    if not len(items):
        return Candidates(items, tags, np.empty((0, 0)))
    rates = [share[items, tags] for share in shares] + [fitted[items, tags].clip(0), has_tag.mean(0)[tags]]
    known = has_tag.sum(1)[items]
    signals = np.column_stack([*rates, *np.log(np.add(rates, 0.01)), np.log1p(known), known == 0])
    return Candidates(items, tags, signals)


def _tag_shares(near: csr_array, item_tags: csr_array) -> list[csr_array]:
    """Each tag's share among the very nearest neighbours, and among those with tags like the item's."""
    items, others = near.tocoo().coords
    counts = np.diff(item_tags.indptr)
    common = item_tags[items].multiply(item_tags[others]).sum(axis=1)
    agreement = np.where(counts[items] > 0, common / np.maximum(counts[items], 1), 1)
    closeness = near.data * (counts[others] > 0)
    nearest = near.max(axis=1).toarray().ravel()[items]
    shares = []
    for weights in (closeness**2 * (closeness / nearest) ** 4, closeness**2 * (agreement**2 + 0.02)):
        totals = np.bincount(items, weights, len(counts)) + 1e-3
        shares.append(csr_array((weights / totals[items], (items, others)), near.shape) @ item_tags)
    return shares


def _regressed_tags(has_tag: NDArray[np.floating], audience: NDArray[np.floating]) -> NDArray[np.floating]:
    """Each tag by ridge regression on the other tags and the audience, leaving the item itself out.

    One inverse gives all of these regressions, and an item's leverage gives its left-out residual.
    """
    inputs, n_tags = np.hstack([has_tag, 2 * audience], dtype=np.float64), has_tag.shape[1]
    inputs -= inputs.mean(0)
    precision = np.linalg.inv(inputs.T @ inputs + RIDGE * np.eye(inputs.shape[1]))
    projected = inputs @ precision
    residual = projected[:, :n_tags] / precision.diagonal()[:n_tags]
    leverage = np.einsum("ij,ij->i", projected, inputs)[:, None] - projected[:, :n_tags] * residual
    return has_tag - residual / (1 - leverage)
