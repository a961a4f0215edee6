"""The four cluster metrics of section 2.4, each with the level that chance would reach."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

CLUSTER_METRICS = ("coverage", "utilisation", "silhouette", "informativeness")
Marks = NDArray[np.bool_]
Discriminator = Callable[[Marks], NDArray[np.floating]]  # labels × tags -> labels × items


class Clustering(NamedTuple):
    """Clusters may overlap, and none is empty."""

    members: Marks  # clusters × items
    labels: Marks  # clusters × tags

    @property
    def sizes(self) -> NDArray[np.intp]:
        return self.members.sum(1)


class Figure(NamedTuple):
    value: float
    chance: float


def coverage(clustering: Clustering, item_tags: csr_array) -> Figure:
    """Eq. 19. By chance, members have one of the label's tags as often as any item does."""
    covered = (item_tags @ clustering.labels.T).T > 0
    return Figure(((covered & clustering.members).sum(1) / clustering.sizes).mean(), covered.mean())


def utilisation(clustering: Clustering) -> Figure:
    """Eq. 20. By chance, each label is as many tags drawn at random."""
    n_tags = max(clustering.labels.shape[1], 1)
    return Figure(clustering.labels.any(0).sum() / n_tags, 1 - np.prod(1 - clustering.labels.sum(1) / n_tags))


def silhouette(clustering: Clustering, item_vectors: NDArray[np.floating]) -> Figure:
    """Eq. 21 with cosine distances, over the pairs of clusters in which neither contains the other.

    A mean cosine between two sets is the product of their mean unit vectors, so no pair of items is visited.
    """
    unit = (item_vectors / np.linalg.norm(item_vectors, axis=1, keepdims=True).clip(1e-30)).astype(np.float32)
    members = clustering.members.astype(np.float32)
    sums, sizes = members @ unit, clustering.sizes
    terms = []
    for own, own_sum, size in zip(clustering.members, sums, sizes, strict=True):
        overlap = members.compress(own, axis=1)
        shared_sums, shared = overlap @ unit[own], overlap.sum(1)
        pairs = (size - shared) * (sizes - shared)
        products = ((own_sum - shared_sums) * (sums - shared_sums)).sum(1)
        between = 1 - products[pairs > 0] / pairs[pairs > 0]
        # One item alone has no distances within, and Rousseeuw scores it 0.
        within = (
            between if size == 1 else 1 - (own_sum @ own_sum - (unit[own] ** 2).sum()) / (size * (size - 1))
        )
        terms.append((between - within) / np.maximum(between, within).clip(1e-6))
    everything = np.concatenate(terms)
    return Figure(everything.mean() if len(everything) else 0.0, 0.0)


def informativeness(clustering: Clustering, discriminator: Discriminator) -> Figure:
    """Eq. 22. By chance, a guess is a member as often as any item is."""
    order = np.argsort(-discriminator(clustering.labels), axis=1)
    guessed = np.arange(order.shape[1]) < clustering.sizes[:, None]
    right = np.take_along_axis(clustering.members, order, 1) & guessed
    return Figure((right.sum(1) / clustering.sizes).mean(), clustering.members.mean())


def overall(figures: dict[str, float], random: dict[str, float]) -> float:
    """As Table 3 computes it: the sum of the four differences from the Random clustering."""
    return sum(figures[name] - random[name] for name in CLUSTER_METRICS)


def cluster_figures(
    clustering: Clustering,
    item_tags: csr_array,
    item_vectors: NDArray[np.floating],
    discriminator: Discriminator,
) -> dict[str, float]:
    """Each metric by its name, and its chance level under that name plus `_chance`."""
    figures = (
        coverage(clustering, item_tags),
        utilisation(clustering),
        silhouette(clustering, item_vectors),
        informativeness(clustering, discriminator),
    )
    return {
        name + suffix: float(number)
        for name, figure in zip(CLUSTER_METRICS, figures, strict=True)
        for suffix, number in zip(("", "_chance"), figure, strict=True)
    }
