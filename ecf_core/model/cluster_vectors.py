"""A short vector for each cluster, so that clusters with no member in common can still be compared."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.model.tag_kinds import tag_kinds

DIMENSIONS, ITERATIONS = 40, 3
MOST_LIKES = 400_000  # an even sample of the users stands for the rest
TAGS_WEIGHT, TITLES_WEIGHT = 1.5, 0.8  # beside the fans; the words of titles are the noisier


def cluster_vectors(data: Dataset, members: csr_array) -> NDArray[np.float32]:
    """Unit rows, which are close if the same people like the members, and if the members have like tags."""
    likes = data.likes[:: data.likes.nnz // MOST_LIKES + 1]
    fans = unit_rows(unit_rows(likes).T.tocsr())
    kinds, every = tag_kinds(data), data.label_tags
    tags = every.items[:, np.flatnonzero(every.names.isin(kinds.descriptive or kinds.title_phrases))]
    rarity = np.log(len(data.items) / np.maximum(tags.sum(axis=0), 1))
    tags_weight = TAGS_WEIGHT if kinds.descriptive else TITLES_WEIGHT
    parts = [
        weight * _directions(members, features)
        for weight, features in ((1, fans), (tags_weight, unit_rows(csr_array(tags.multiply(rarity)))))
    ]
    return unit(np.hstack(parts))


def unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12)).astype(np.float32)


def _directions(members: csr_array, features: csr_array) -> NDArray[np.float32]:
    """The members' mean features, centred, on their leading singular vectors by subspace iteration."""
    features, members = features.astype(np.float32), unit_rows(members).astype(np.float32)
    basis = np.random.default_rng(0).standard_normal((features.shape[0], DIMENSIONS), np.float32)
    for _ in range(ITERATIONS):
        # Made orthonormal through its small Gram matrix, which is several times quicker than QR.
        basis = features @ (features.T @ basis)
        squares, axes = np.linalg.eigh(basis.T @ basis)
        squares = squares.clip(1e-6 * squares.max() + 1e-12)
        basis = basis @ (axes / np.sqrt(squares))
    vectors = unit(members @ unit(basis * squares**0.25))
    return unit(vectors - vectors.mean(0))
