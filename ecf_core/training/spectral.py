"""Start each tree from its own view of the interactions' leading singular vectors."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import normalize, pad

from ecf_core.training.sparse import Pattern

POWER_STEPS = 3
MOST_DIRECTIONS = 2048
USERS_AT_ONCE = 32_768


def spectral_vectors(likes: csr_array, trees: int, dimensions: int, random: torch.Generator) -> Tensor:
    """Unit vectors, trees × items × dimensions. Later trees see more, and finer, directions."""
    widths = [min(dimensions * (tree + 1), MOST_DIRECTIONS) for tree in range(trees)]
    # The first direction is popularity, which item weights get separately.
    spectrum = _item_spectrum(likes, widths[-1] + 1, random)[:, 1:]
    draws = (torch.randn(width, dimensions, generator=random, device=random.device) for width in widths)
    views = [spectrum[:, : len(draw)] @ torch.linalg.qr(draw).Q for draw in draws]
    return normalize(torch.stack(views), dim=-1)


def _item_spectrum(likes: csr_array, rank: int, random: torch.Generator) -> Tensor:
    """Right singular vectors of the degree-normalised likes, scaled by their singular values.

    Subspace iteration on the item side, so that no array has a row for every user.
    """
    device, n_items = random.device, likes.shape[1]
    item_scale = torch.tensor(np.maximum(likes.sum(axis=0), 1), device=device).rsqrt()
    blocks = []
    for first in range(0, likes.shape[0], USERS_AT_ONCE):
        block = Pattern.of(likes[first : first + USERS_AT_ONCE], device)
        blocks.append((block, block.starts.diff()[block.rows].rsqrt() * item_scale[block.columns]))

    def gram_times(basis: Tensor) -> Tensor:
        product = torch.zeros_like(basis)
        for block, values in blocks:
            product += block.transposed_times(values, block.times(values, basis))
        return product

    basis = torch.randn(n_items, min(rank, n_items), generator=random, device=device)
    for _ in range(POWER_STEPS):
        basis = torch.linalg.qr(gram_times(basis)).Q
    squares, rotation = torch.linalg.eigh((basis.T @ gram_times(basis)).double())
    spectrum = basis @ (rotation * squares.clamp(min=0).sqrt()).flip(1).float()
    return pad(spectrum, (0, rank - spectrum.shape[1]))
