"""Choose the tags that describe each cluster."""

from itertools import combinations

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.training.sparse import Pattern

LABEL_LENGTH = 4
# Rarer tags could not describe a whole cluster, and would slow every step.
MOST_LABEL_TAGS = 1000
FILLER_BELOW = 0.03  # of the weight of the cluster's commonest tag
LEADING_TAGS, TAGS_CONSIDERED, NEARLY_AS_STRONG = 2, 8, 0.85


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
        return [list(ranked) for ranked in self._ranked(item_weights, LABEL_LENGTH)]

    def distinct_labels(self, item_weights: Tensor) -> list[list[int]]:
        """`labels` without filler. Where a heavier cluster has the same tags, near-ties go the other way."""
        labels, taken = {}, set()
        ranked = self._ranked(item_weights, TAGS_CONSIDERED, FILLER_BELOW)
        for cluster in item_weights.sum(0).argsort(descending=True, stable=True).tolist():
            options = _near_ties(ranked[cluster])
            labels[cluster] = next((tags for tags in options if frozenset(tags) not in taken), options[0])
            taken.add(frozenset(labels[cluster]))
        return [labels[cluster] for cluster in range(len(labels))]

    def marks(self, labels: list[list[int]]) -> NDArray[np.float32]:
        """`tags` × clusters: 1 where the tag is in the label."""
        marks = np.zeros((len(self.tags), len(labels)), np.float32)
        for cluster, label in enumerate(labels):
            marks[np.searchsorted(self.tags, label), cluster] = 1
        return marks

    def misfits(self, labels: list[list[int]]) -> Tensor:
        """Items × clusters: true where a tagged item has none of the cluster's tags."""
        shared = self.pattern.times(self.ones, torch.tensor(self.marks(labels), device=self.ones.device))
        return (shared == 0) & (self.pattern.starts.diff() > 0)[:, None]

    def _ranked(self, item_weights: Tensor, count: int, least_share: float = 0) -> list[dict[int, float]]:
        """Each cluster's strongest tags with their strengths, best first."""
        strengths = self.strengths(item_weights)
        if least_share and len(self.tags):
            shares = strengths / self.rarity
            strengths *= shares >= least_share * shares.amax(1, keepdim=True)
        strengths, places = strengths.topk(min(count, len(self.tags)))
        return [
            {tag: strength for tag, strength in zip(tags, row, strict=True) if strength > 0}
            for tags, row in zip(self.tags[places.cpu().numpy()].tolist(), strengths.tolist(), strict=True)
        ]


def _near_ties(strengths: dict[int, float]) -> list[list[int]]:
    """The strongest label, then those nearly as strong. All keep the leading tags, which name the cluster."""
    leading, others = list(strengths)[:LEADING_TAGS], list(strengths)[LEADING_TAGS:]
    totals = {
        (*leading, *rest): sum(strengths[tag] for tag in (*leading, *rest))
        for rest in combinations(others, min(LABEL_LENGTH - LEADING_TAGS, len(others)))
    }
    best = sorted(totals, key=totals.__getitem__, reverse=True)
    return [list(label) for label in best if totals[label] >= NEARLY_AS_STRONG * totals[best[0]]]
