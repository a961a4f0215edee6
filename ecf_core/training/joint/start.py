"""Where the `joint` recipe starts: cluster centres, and the few clusters that each item may join."""

from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize

from ecf_core.training.continuation import Inheritance
from ecf_core.training.sparse import FixedMatrix

SHARPNESS = 14.0  # turns a cosine into a starting logit, for an item with the usual number of likes
USUAL_LIKES, SCALE_LIMITS = 20, (0.7, 2.0)
K_MEANS_STEPS = 2
COSINES_AT_ONCE = 2**22
INHERITED = 0.5  # of an item's starting shares come from its earlier memberships, if it has any


class Start(NamedTuple):
    vectors: Tensor  # items × dimensions
    centres: Tensor  # clusters × dimensions, tree after tree
    tree_of: Tensor  # for each cluster
    candidates: Tensor  # items × (trees * top_m): the clusters that the item may join
    logits: Tensor  # one for each candidate


def logit_scales(popularity: Tensor) -> Tensor:
    """A column. An item with more likes has more evidence: its shares start more even, and move faster."""
    return (popularity / USUAL_LIKES).sqrt().clamp(*SCALE_LIMITS)[:, None]


def fresh_start(
    vectors: Tensor, popularity: Tensor, tree_sizes: list[int], top_m: int, random: torch.Generator
) -> Start:
    """Each tree is spherical K-means from well-liked items. An item's candidates are the nearest (Eq. 4)."""
    trees = []
    for size in tree_sizes:
        centres = vectors[torch.multinomial(popularity, size, generator=random)]
        for _ in range(K_MEANS_STEPS):
            nearest = _nearest(vectors, centres, 1).flatten()
            # A centre that drew no item stays where it is.
            centres = normalize(centres.index_add(0, nearest, vectors, alpha=1000), dim=1)
        trees.append(centres)
    start = _start(vectors, trees, [_nearest(vectors, centres, top_m) for centres in trees])
    return start._replace(logits=start.logits / logit_scales(popularity))


def continued_start(vectors: Tensor, inherited: Inheritance, top_m: int) -> Start:
    """Each centre is the mean of its cluster's founders or earlier members, who stay candidates for it."""
    memberships, founders, tree_of, _ = inherited
    device = vectors.device
    centres = normalize(FixedMatrix((memberships + founders).T.tocsr(), device) @ vectors, dim=1)
    shares = csr_array(memberships.multiply(1 / memberships.sum(axis=1).clip(1e-30)[:, None]))
    ends = np.bincount(tree_of).cumsum().tolist()
    spans = [slice(first, end) for first, end in zip([0, *ends], ends, strict=False)]
    nearest = [_nearest(vectors, centres[span], top_m, shares[:, span]) for span in spans]
    start = _start(vectors, [centres[span] for span in spans], nearest)

    candidates = start.candidates.cpu().numpy()
    held = shares[np.arange(len(candidates)).repeat(candidates.shape[1]), candidates.ravel()]
    mixed = torch.tensor(INHERITED * held, device=device).view_as(start.logits)
    return start._replace(logits=(mixed + (1 - INHERITED) * start.logits.softmax(1)).log().float())


def _start(vectors: Tensor, trees: list[Tensor], nearest: list[Tensor]) -> Start:
    sizes = [len(tree) for tree in trees]
    firsts, centres = np.cumsum([0, *sizes[:-1]]).tolist(), torch.cat(trees)
    candidates = torch.cat([places + first for places, first in zip(nearest, firsts, strict=True)], 1)
    cosines = torch.stack([(vectors * centres[column]).sum(1) for column in candidates.T], 1)
    tree_of = torch.tensor(np.arange(len(sizes)).repeat(sizes), device=vectors.device)
    return Start(vectors, centres, tree_of, candidates, SHARPNESS * cosines)


def _nearest(vectors: Tensor, centres: Tensor, count: int, shares: csr_array | None = None) -> Tensor:
    """Items × `count` places among the centres. Those in which the item has a share come first."""
    height, parts = COSINES_AT_ONCE // len(centres) + 1, []
    for first in range(0, len(vectors), height):
        cosines = vectors[first : first + height] @ centres.T
        if shares is not None:
            held = FixedMatrix(shares[first : first + height], vectors.device)
            cosines[held.pattern.rows, held.pattern.columns] = 2 + held.values
        parts.append(cosines.topk(min(count, len(centres))).indices)
    return torch.cat(parts)
