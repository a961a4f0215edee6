"""Items that nobody has liked yet join clusters through their tags."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, vstack

from ecf_core.arrays import best_first, map_batches, unit_rows

MOST_CLUSTERS = 8
SHARPNESS = 4  # the power of a cosine that gives a share
# Of the liked items' masses: the usual and the most, as an unproven item should not crowd out proven ones.
MASS_QUANTILES = (0.25, 0.75)
MOST_SHARE = 0.05  # the mass of all new items together, against that of the liked ones


def place_by_tags(memberships: csr_array, liked_tags: csr_array, new_tags: csr_array) -> csr_array:
    """The new items' memberships, in the clusters whose members' tags are most like their own."""
    counts, masses = liked_tags.sum(axis=0), memberships.sum(axis=1)
    rarity = diags_array((np.log(len(masses) / counts.clip(1)) * (counts > 0)).astype(np.float32))
    profiles = unit_rows(csr_array(memberships.T @ liked_tags @ rarity)).T.tocsr()
    queries = unit_rows(csr_array(new_tags @ rarity))

    # A tag whose items are well liked promises the same of a new one.
    promise = liked_tags.T @ (np.log(masses) - np.log(masses).mean()) / (counts + 1)
    usual, most = np.quantile(masses, MASS_QUANTILES)
    mass = (usual * np.exp(queries.power(2) @ promise)).clip(max=most).astype(np.float32)
    # Where most of the catalogue has no likes, that is evidence against it.
    mass *= min(MOST_SHARE * masses.sum() / max(mass.sum(), 1e-30), 1)

    def place(items: NDArray[np.intp]) -> csr_array:
        cosines = (queries[items] @ profiles).toarray()
        clusters = np.sort(best_first(cosines, MOST_CLUSTERS)).astype(np.int32)
        shares = np.take_along_axis(cosines, clusters, 1) ** SHARPNESS
        shares *= mass[items, None] / shares.sum(1, keepdims=True).clip(1e-20)
        return by_candidate(shares, clusters, cosines.shape[1])

    none = csr_array((0, memberships.shape[1]), dtype=np.float32)
    return vstack([none, *map_batches(place, np.arange(len(mass)), memberships.shape[1])], "csr")


def by_candidate(values: NDArray[np.float32], clusters: NDArray[np.integer], width: int) -> csr_array:
    """Items × clusters, from a value for each of an item's few clusters."""
    starts = np.arange(len(values) + 1, dtype=np.int32) * values.shape[1]
    array = csr_array((values.flatten(), clusters.astype(np.int32).ravel(), starts), (len(values), width))
    array.eliminate_zeros()
    array.sort_indices()
    return array
