"""Adam through torch's functional form, because its optimiser classes take a second to import."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.optim.adam import adam

_FIXED: dict[str, Any] = {
    "beta1": 0.8,
    "beta2": 0.99,
    "eps": 1e-8,
    "weight_decay": 0,
    "amsgrad": False,
    "maximize": False,
    "fused": True,
}


class Adam:
    def __init__(self, network: nn.Module, step_sizes: dict[str, float]) -> None:
        """Each parameter's step size is a multiple of the rate given to `step`."""
        self.states: list[tuple[Tensor, float, Tensor, Tensor, Tensor]] = [
            (
                values,
                step_sizes[name],
                torch.zeros_like(values),
                torch.zeros_like(values),
                values.new_zeros(()),
            )
            for name, values in network.named_parameters()
        ]

    @torch.no_grad()
    def step(self, rate: float) -> None:
        """Uses the gradients up."""
        for values, size, mean, square, steps in self.states:
            assert values.grad is not None
            adam([values], [values.grad], [mean], [square], [], [steps], lr=rate * size, **_FIXED)
            values.grad = None
