"""The paper's labels: the tags with the most weight among a cluster's members, times their rarity."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.training.sparse import Pattern

LABEL_LENGTH = 4
# Rarer tags could not describe a whole cluster, and would slow every step.
MOST_LABEL_TAGS = 1000


class Labeller:
    """Holds the tags that may appear in a label. One that every item has says nothing, so it may not."""

    def __init__(self, item_tags: csr_array, device: torch.device) -> None:
        n_items = item_tags.shape[0]
        counts = item_tags.sum(axis=0)
        telling = np.flatnonzero((counts > 0) & (counts < n_items))
        self.tags = np.sort(telling[np.argsort(-counts[telling], kind="stable")[:MOST_LABEL_TAGS]])
        self.pattern = Pattern.of(item_tags[:, self.tags], device)
        self.ones = torch.ones(len(self.pattern.columns), device=device)
        self.rarity = torch.tensor(np.log(n_items / counts[self.tags]), dtype=torch.float32, device=device)

    def strengths(self, item_weights: Tensor) -> Tensor:
        """Eq. 12 and 13: a tag's weight among a cluster's members times its rarity; clusters × tags."""
        return self.pattern.transposed_times(self.ones, item_weights).T * self.rarity

    def labels(self, item_weights: Tensor) -> list[list[int]]:
        """Each cluster's tag numbers, best first. A tag that no member has is left out."""
        strengths, places = self.strengths(item_weights).topk(min(LABEL_LENGTH, len(self.tags)))
        tags, held = self.tags[places.cpu().numpy()], (strengths > 0).cpu().numpy()
        return [row[kept].tolist() for row, kept in zip(tags, held, strict=True)]
