"""Starting vectors for the items, from the likes' leading singular vectors."""

from dataclasses import replace

import torch
from torch import Tensor
from torch.nn.functional import normalize, pad

from ecf_core.training import ranks
from ecf_core.training.sparse import Pattern

POWER_STEPS = 3
SPARE_DIRECTIONS = 32  # subspace iteration gets its last directions least right


def spectral_vectors(
    batches: list[Pattern], fans: Tensor, dimensions: int, random: torch.Generator
) -> Tensor:
    """Unit rows of the degree-normalised likes' right singular vectors, scaled by their singular values.

    Subspace iteration on the item side, so that no array has a row for every user.
    """
    blocks = [replace(batch) for batch in batches]  # copies, whose cached transposes go when they do
    scaled = [(block.starts.diff()[block.rows] * fans[block.columns]).rsqrt() for block in blocks]

    def gram_times(basis: Tensor) -> Tensor:
        product = torch.zeros(basis.shape, device=basis.device)
        for block, values in zip(blocks, scaled, strict=True):
            product += block.transposed_times(values, block.times(values, basis))
        return ranks.summed(product)

    width = min(dimensions + SPARE_DIRECTIONS, len(fans))
    basis = torch.randn(len(fans), width, generator=random, device=random.device)
    for _ in range(POWER_STEPS):
        basis = torch.linalg.qr(gram_times(basis)).Q.contiguous()
    squares, rotation = torch.linalg.eigh((basis.T @ gram_times(basis)).double())
    spectrum = basis @ (rotation * squares.clamp(min=0).sqrt()).flip(1).float()
    # The first direction is popularity, which item weights get separately.
    return normalize(pad(spectrum, (0, max(dimensions + 1 - width, 0)))[:, 1 : dimensions + 1], dim=1)
