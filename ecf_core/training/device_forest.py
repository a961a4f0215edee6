"""A Forest that measures and exports on the device that trained it."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import reduce

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.arrays import in_batches
from ecf_core.model.forest import Forest, count_cores
from ecf_core.training.devices import memory_advice
from ecf_core.training.sparse import FixedMatrix, Pattern

CELLS_AT_ONCE = 2**25  # of a users × items or users × clusters array: about 1 GB with its working copies


@dataclass(frozen=True, eq=False, repr=False)
class DeviceForest(Forest):
    """Work over all users runs on the device, and leaves nothing there. Single questions stay in NumPy."""

    device: torch.device

    @classmethod
    def of(cls, forest: Forest, device: torch.device) -> "DeviceForest":
        return cls(**{field.name: getattr(forest, field.name) for field in fields(Forest)}, device=device)

    def user_weight_batches(self, histories: csr_array) -> Iterator[csr_array]:
        with memory_advice():
            for _, weights in self._weights_on_device(histories, self.n_clusters):
                rows, clusters = weights.nonzero(as_tuple=True)
                starts = torch.searchsorted(rows, torch.arange(len(weights) + 1, device=self.device))
                parts = (weights[rows, clusters], clusters.int(), starts.int())
                yield csr_array(tuple(part.cpu().numpy() for part in parts), tuple(weights.shape))

    @memory_advice()
    def audience_sizes(self, histories: csr_array, cores: int) -> NDArray[np.intp]:
        batches = self._weights_on_device(histories, self.n_clusters)
        counts = (count_cores(weights, cores, _nth_largest) for _, weights in batches)
        return reduce(torch.add, counts).cpu().numpy()

    @memory_advice()
    def top_lists(
        self, histories: csr_array, seen: csr_array, fallback: NDArray[np.float64], k: int
    ) -> NDArray[np.intp]:
        items = FixedMatrix(self.item_weights, self.device)
        # torch's topk orders ties anyhow, where the earlier item must come first.
        floor = torch.tensor(fallback * (1 - 1e-15 * np.arange(len(fallback))), device=self.device)
        lists = np.empty((seen.shape[0], min(k, len(floor))), np.intp)
        for users, weights in self._weights_on_device(histories, max(self.memberships.shape)):
            scores = items.pattern.times(items.values.double(), weights.T.double()).T
            keys, ruled_out = torch.maximum(scores, floor), Pattern.of(seen[users], self.device)
            keys[ruled_out.rows, ruled_out.columns] = -torch.inf
            lists[users] = keys.topk(lists.shape[1]).indices.cpu().numpy()
        return lists

    def _weights_on_device(
        self, histories: csr_array, width: int
    ) -> Iterator[tuple[NDArray[np.intp], Tensor]]:
        votes, device = self.voting, self.device
        vectors = torch.as_tensor(votes.vectors, device=device)
        centres = None if votes.centres is None else torch.as_tensor(votes.centres, device=device)
        for users in in_batches(np.arange(histories.shape[0]), width, CELLS_AT_ONCE):
            some = histories[users]
            first, second = votes.decayed(some)
            totals = FixedMatrix(first, device) @ vectors
            totals = totals if centres is None else totals @ centres.T
            direct = FixedMatrix(second @ votes.direct, device)
            totals[direct.pattern.rows, direct.pattern.columns] += direct.values
            yield users, self._apply_rule(totals, some, torch, _nth_largest)


def _nth_largest(values: Tensor, n: int) -> Tensor:
    return values.topk(n, sorted=False).values.amin(1, keepdim=True)
