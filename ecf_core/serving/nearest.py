"""Each row's nearest other rows, without a rows × rows array."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.data.dataset import positive_part
from ecf_core.serving.ranking import map_batches

Strength = Callable[[NDArray, NDArray, NDArray], NDArray]  # two rows' product, own size, the other's size


def strongest_links(sets: csr_array, rows: NDArray[np.intp], count: int, strength: Strength) -> csr_array:
    """For each of `rows`, the `count` other rows that `strength` puts highest, if it is above 0."""
    sizes, others = np.diff(sets.indptr).clip(1), sets.T.tocsr()
    count = min(count, len(sizes))

    def links_of(batch: NDArray[np.intp]) -> csr_array:
        links = strength((sets[batch] @ others).toarray(), sizes[batch, None], sizes).astype(np.float32)
        links[np.arange(len(batch)), batch] = 0
        np.put_along_axis(links, np.argpartition(links, -count)[:, :-count], 0, 1)
        return positive_part(links)

    return vstack(list(map_batches(links_of, rows, len(sizes))), "csr")
