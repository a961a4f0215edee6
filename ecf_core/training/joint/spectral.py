"""Starting vectors for the items, from the likes' leading singular vectors and from tags."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from torch import Tensor
from torch.nn.functional import normalize, pad

from ecf_core.training import ranks
from ecf_core.training.joint.examples import Sequences
from ecf_core.training.sparse import FixedMatrix

POWER_STEPS = 3
SPARE_DIRECTIONS = 32  # subspace iteration gets its last directions least right
MOST_LIKES = 20_000_000  # beyond this, an even sample of the users gives a start that is good enough
ROWS_AT_ONCE = 2**16
RUN_LENGTH, RUN_WEIGHT, MOST_RUNS = 3, 1 / 3, 2**21
TAG_PULL, TAG_POWER = 7.0, -0.4  # the more likes an item has, the less its tags add


def contexts(sequences: Sequences, popularity: NDArray[np.integer]) -> csr_array:
    """Sets of items that go together × items: each user's likes, and each run of consecutive likes.

    Entries are divided by the roots of the set's size and the item's popularity.
    """
    lengths, width = np.diff(sequences.user_starts), len(popularity)
    values = (lengths.clip(1).astype(np.float32) ** -0.5).repeat(lengths)
    sets = csr_array((values, sequences.items, sequences.user_starts), (len(lengths), width))
    every = sets.nnz // MOST_LIKES + 1
    sets = sets[::every]
    if sequences.is_ordered:
        sets = vstack([sets, _runs(sequences, width, every)], "csr")
    sets.data *= (popularity.astype(np.float32) ** -0.5)[sets.indices]
    return sets


def _runs(sequences: Sequences, width: int, every: int) -> csr_array:
    stride = len(sequences.items) // MOST_RUNS + 1
    firsts = np.arange(0, len(sequences.items), stride)
    places = firsts[:, None] + np.arange(RUN_LENGTH)
    within = places < sequences.bounds_of_users(firsts)[1][:, None]
    places = places[within]
    # The order inside a basket means nothing, so runs count for less the larger baskets are.
    weight = RUN_WEIGHT * (stride / every) ** 0.5 * (len(sequences.basket_starts) - 1) / len(sequences.items)
    values = np.full(len(places), weight, np.float32)
    starts = np.append(0, within.sum(1).cumsum()).astype(sequences.user_starts.dtype)
    return csr_array((values, sequences.items[places], starts), (len(firsts), width))


def spectral_vectors(sets: csr_array, dimensions: int, random: torch.Generator) -> Tensor:
    """Unit rows of the right singular vectors, scaled by their singular values.

    Subspace iteration on the item side, so that no array has a row for every user.
    """
    device, n_items = random.device, sets.shape[1]
    blocks = [
        FixedMatrix(sets[first : first + ROWS_AT_ONCE], device)
        for first in range(0, sets.shape[0], ROWS_AT_ONCE)
    ]

    def gram_times(basis: Tensor) -> Tensor:
        product = torch.zeros(basis.shape, device=device)
        for block in blocks:
            product += block.transposed @ (block @ basis)
        return ranks.summed(product)

    width = min(dimensions + SPARE_DIRECTIONS, n_items)
    basis = torch.randn(n_items, width, generator=random, device=device)
    for _ in range(POWER_STEPS):
        basis = torch.linalg.qr(gram_times(basis)).Q.contiguous()
    squares, rotation = torch.linalg.eigh((basis.T @ gram_times(basis)).double())
    spectrum = basis @ (rotation * squares.clamp(min=0).sqrt()).flip(1).float()
    # The first direction is popularity, which item weights get separately.
    return normalize(pad(spectrum, (0, max(dimensions + 1 - width, 0)))[:, 1 : dimensions + 1], dim=1)


def with_tags(vectors: Tensor, item_tags: csr_array, popularity: Tensor, tag_weight: float) -> Tensor:
    """Moves each item towards the others with its tags: more for a rare tag, and for an item of few likes."""
    shared = item_tags[:, item_tags.sum(axis=0) > 1]
    if not shared.nnz:
        return vectors
    tags = FixedMatrix(shared, vectors.device)
    rarity = torch.tensor(np.log(len(vectors) / shared.sum(axis=0)), device=vectors.device).float()

    def by_tags(known: Tensor) -> Tensor:
        return normalize(tags @ (normalize(tags.transposed @ known, dim=1) * rarity[:, None]), dim=1)

    # How far tags tell of taste here: half of the items' vectors, predicted from the other half's.
    hidden = torch.arange(len(vectors), device=vectors.device) % 2
    cosines, weights = (by_tags(vectors * (1 - hidden[:, None])) * vectors).sum(1), popularity * hidden
    fit = (cosines @ weights / weights.sum().clamp(min=1)).clamp(min=0)
    pull = tag_weight * TAG_PULL * fit * popularity**TAG_POWER
    return normalize(vectors + by_tags(vectors) * pull[:, None], dim=1)
