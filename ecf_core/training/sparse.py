"""Two differentiable sparse products. Each one's gradient is made of the same two."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn.functional import embedding_bag

warnings.filterwarnings("ignore", "Sparse (CSR tensor support is in beta|invariant checks are implicitly)")


@dataclass(frozen=True, eq=False)
class Pattern:
    """Where a sparse matrix has entries, row by row. Its values travel separately, in that order."""

    starts: Tensor
    columns: Tensor
    width: int

    @classmethod
    def of(cls, array: csr_array, device: torch.device) -> "Pattern":
        starts, columns = (torch.tensor(part, device=device).long() for part in (array.indptr, array.indices))
        return cls(starts, columns, array.shape[1])

    @property
    def height(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def rows(self) -> Tensor:
        return torch.repeat_interleave(self.starts.diff(), output_size=len(self.columns))

    @cached_property
    def transposed(self) -> tuple["Pattern", Tensor]:
        """The transpose, and the order that its values take."""
        columns, order = self.columns.sort(stable=True)
        starts = torch.searchsorted(columns, torch.arange(self.width + 1, device=columns.device))
        return Pattern(starts, self.rows[order], self.height), order

    def row_sums(self, values: Tensor) -> Tensor:
        return values.new_zeros(self.height).index_add(0, self.rows, values)

    def times(self, values: Tensor, dense: Tensor) -> Tensor:
        """sparse @ dense."""
        return _SparseTimesDense.apply(self, values, dense)

    def transposed_times(self, values: Tensor, dense: Tensor) -> Tensor:
        """sparse.T @ dense."""
        pattern, order = self.transposed
        return pattern.times(values.index_select(0, order), dense)

    def sample(self, left: Tensor, right: Tensor) -> Tensor:
        """The entries of left @ right.T at this pattern, without forming the rest."""
        return _SampledProduct.apply(self, left, right)


class FixedMatrix:
    """A sparse matrix that is not learned, so its transpose is laid out once for all gradients."""

    def __init__(self, array: csr_array, device: torch.device) -> None:
        self.array, self.device = array, device
        self.pattern = Pattern.of(array, device)
        self.values = torch.tensor(array.data, dtype=torch.float32, device=device)

    @cached_property
    def transposed(self) -> "FixedMatrix":
        return FixedMatrix(self.array.T.tocsr(), self.device)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _FixedTimesDense.apply(self, dense)


class _FixedTimesDense(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, matrix: FixedMatrix, dense: Tensor) -> Tensor:
        ctx.matrix = matrix
        return matrix.pattern.times(matrix.values, dense)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, ctx.matrix.transposed @ gradient


class _SparseTimesDense(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor, dense: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(values, dense)
        # Detached, because embedding_bag is slower when it prepares for a backward pass of its own.
        table, weights = dense.detach().contiguous(), values.detach()
        return embedding_bag(
            pattern.columns, table, pattern.starts[:-1], mode="sum", per_sample_weights=weights
        )

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor | None, Tensor | None]:
        values, dense = ctx.saved_tensors
        _, for_values, for_dense = ctx.needs_input_grad
        return (
            None,
            ctx.pattern.sample(gradient, dense) if for_values else None,
            ctx.pattern.transposed_times(values, gradient) if for_dense else None,
        )


class _SampledProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, left: Tensor, right: Tensor) -> Tensor:
        ctx.pattern = pattern
        ctx.save_for_backward(left, right)
        zeros, shape = left.new_zeros(len(pattern.columns)), (pattern.height, pattern.width)
        places = torch.sparse_csr_tensor(
            pattern.starts, pattern.columns, zeros, shape, check_invariants=False
        )
        return torch.sparse.sampled_addmm(places, left.contiguous(), right.contiguous().T).values()

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor, Tensor]:
        left, right = ctx.saved_tensors
        return None, ctx.pattern.times(gradient, right), ctx.pattern.transposed_times(gradient, left)
