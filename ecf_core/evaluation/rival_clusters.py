"""The clusterings of A.5. Size alone moves the metrics, so two of them copy the model's cluster sizes."""

import warnings

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize

from ecf_core.arrays import best_first, indicator, row_entries
from ecf_core.evaluation.clusters import Clustering, Marks

LABEL_LENGTH = 4


def labelled(members: Marks, item_tags: csr_array) -> Clustering:
    """Each cluster takes its members' commonest tags."""
    counts = (csr_array(members) @ item_tags).toarray()
    labels = np.zeros(counts.shape, bool)
    np.put_along_axis(labels, best_first(counts, LABEL_LENGTH), True, 1)
    return Clustering(members, labels & (counts > 0))


def random_clusters(sizes: NDArray[np.intp], n_items: int, random: np.random.Generator) -> Marks:
    return random.permuted(np.arange(n_items) < sizes[:, None], axis=1)


def tag_clusters(sizes: NDArray[np.intp], item_tags: csr_array, random: np.random.Generator) -> Marks:
    """Items with just a random seed item's tags, then those with all of them, all but one, and so on."""
    n_items, lengths = item_tags.shape[0], np.diff(item_tags.indptr)
    by_tag, members = item_tags.T.tocsr(), np.zeros((len(sizes), n_items), bool)
    seeds = random.choice(np.flatnonzero(lengths) if item_tags.nnz else n_items, len(sizes))
    for cluster, size, seed in zip(members, sizes, seeds, strict=True):
        has = by_tag[random.permutation(row_entries(item_tags, seed))].toarray()
        kept = has.cumprod(0).sum(0)  # how many of the seed's tags an item has before it lacks one
        identical = (kept == len(has)) & (lengths == len(has))
        cluster[best_first(kept + identical + random.random(n_items), size)] = True
    return members


def k_means(item_vectors: NDArray[np.floating], count: int, seed: int) -> NDArray[np.integer]:
    """Each item's cluster, by the direction of its vector."""
    with warnings.catch_warnings(category=ConvergenceWarning, action="ignore"):  # equal vectors are no fault
        model = KMeans(min(count, len(item_vectors)), n_init=1, random_state=seed)
        return model.fit_predict(normalize(item_vectors))


def k_means_clusters(item_vectors: NDArray[np.floating], tree_sizes: NDArray[np.intp]) -> csr_array:
    """Clusters × items: for each tree, a partition into as many clusters as it has."""
    items, partitions = np.arange(len(item_vectors)), []
    for seed, size in enumerate(tree_sizes[tree_sizes > 0]):
        used, clusters = np.unique(k_means(item_vectors, size, seed), return_inverse=True)
        partitions.append(indicator(clusters, items, (len(used), len(items))))
    return vstack(partitions, "csr")
