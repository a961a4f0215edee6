"""What speaks for an item having a tag that it lacks. No signal reads the item's own entry for that tag."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from ecf_core.arrays import best_first, unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.progress import OnProgress, Progress
from ecf_core.tags.neighbours import neighbours

BY_FANS, BY_TITLE = 50, 20  # neighbours
CANDIDATES = 20  # for each item
AUDIENCE_DIRECTIONS = 128
RIDGE = 10.0


class Candidates(NamedTuple):
    """(item, tag) pairs, with a row of signals for each."""

    items: NDArray[np.intp]
    tags: NDArray[np.intp]
    signals: NDArray[np.floating]


@dataclass(frozen=True)
class Surroundings:
    """What is known of items apart from their tags, so that a hidden tag cannot leak through it."""

    by_fans: csr_array
    by_title: csr_array
    audience: NDArray[np.floating]

    @classmethod
    def of(cls, data: Dataset, on_progress: OnProgress) -> "Surroundings":
        activity = np.maximum(np.diff(data.likes.indptr), 1)
        fans = unit_rows(csr_array(data.likes.T.multiply(activity**-0.5), dtype=np.float32))
        by_fans = neighbours(fans, BY_FANS, on_progress, "Comparing the items' fans")
        # The constant word keeps the vocabulary from being empty; it carries no weight of its own.
        words = TfidfVectorizer(dtype=np.float32).fit([*data.titles, "title"]).transform(data.titles)
        by_title = neighbours(csr_array(words), BY_TITLE, on_progress, "Comparing the items' titles")
        on_progress(Progress("Summing up the items' audiences"))
        vectors, strengths, _ = randomized_svd(fans, AUDIENCE_DIRECTIONS, n_iter=3, random_state=0)
        return cls(by_fans, by_title, normalize(vectors * strengths**0.5 * (np.arange(len(strengths)) > 0)))


class TagRegression:
    """Each tag by ridge regression on the other tags and the audience, leaving the item itself out.

    One inverse gives all of these regressions, and an item's leverage gives its left-out residual.
    """

    def __init__(self, item_tags: csr_array, audience: NDArray[np.floating]) -> None:
        self.item_tags, self.audience = item_tags, (2 * audience).astype(np.float32)
        tags, audience = item_tags.astype(np.float64), self.audience.astype(np.float64)
        mixed = tags.T @ audience
        products = np.block([[(tags.T @ tags).toarray(), mixed], [mixed.T, audience.T @ audience]])
        mean = np.concatenate([tags.mean(0), audience.mean(0)])
        products -= len(audience) * np.outer(mean, mean)
        self.precision = np.linalg.inv(products + RIDGE * np.eye(len(mean))).astype(np.float32)
        self.mean = mean.astype(np.float32)

    def predict(self, items: NDArray[np.intp]) -> NDArray[np.float32]:
        """Items × tags."""
        tags, audience, n_tags = self.item_tags[items], self.audience[items], self.item_tags.shape[1]
        projected = tags @ self.precision[:n_tags] + audience @ self.precision[n_tags:]
        projected -= self.mean @ self.precision
        has_tag = tags.toarray()
        leverage = np.einsum("ij,ij->i", projected, np.hstack([has_tag, audience]) - self.mean)
        residual = projected[:, :n_tags] / self.precision.diagonal()[:n_tags]
        return has_tag - residual / (1 - leverage[:, None] + projected[:, :n_tags] * residual)


def candidates(
    regression: TagRegression, around: Surroundings, items: NDArray[np.intp], barred: NDArray[np.bool_]
) -> Candidates:
    """The likeliest tags for each of `items`, apart from those `barred` for it."""
    item_tags, fitted = regression.item_tags, regression.predict(items)
    shares = [
        share for near in (around.by_fans, around.by_title) for share in _tag_shares(near, item_tags, items)
    ]
    promise = np.where(barred, -np.inf, fitted + sum(shares) / len(shares))
    best = best_first(promise, CANDIDATES)
    rows, places = np.nonzero(np.isfinite(np.take_along_axis(promise, best, 1)))
    tags = best[rows, places]
    rates = [share[rows, tags] for share in shares] + [fitted[rows, tags].clip(0), regression.mean[tags]]
    known = np.diff(item_tags.indptr)[items[rows]]
    signals = np.column_stack([*rates, *np.log(np.add(rates, 0.01)), np.log1p(known), known == 0])
    return Candidates(items[rows], tags, signals)


def _tag_shares(near: csr_array, item_tags: csr_array, items: NDArray[np.intp]) -> list[NDArray[np.float32]]:
    """Each tag's share among the very nearest neighbours, and among those with tags like the item's."""
    near, counts = near[items], np.diff(item_tags.indptr)
    rows, others = near.tocoo().coords
    common = item_tags[items[rows]].multiply(item_tags[others]).sum(axis=1)
    agreement = np.where(counts[items[rows]] > 0, common / np.maximum(counts[items[rows]], 1), 1)
    closeness = near.data * (counts[others] > 0)
    nearest = near.max(axis=1).toarray().ravel()[rows]
    shares = []
    for weights in (closeness**2 * (closeness / nearest) ** 4, closeness**2 * (agreement**2 + 0.02)):
        weights = (weights / (np.bincount(rows, weights, len(items)) + 1e-3)[rows]).astype(np.float32)
        shares.append((csr_array((weights, (rows, others)), near.shape) @ item_tags).toarray())
    return shares
