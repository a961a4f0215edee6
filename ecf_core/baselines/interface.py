"""What every baseline is given, and what it hands back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import psutil
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.errors import EcfError
from ecf_core.model.ranking import Scorer
from ecf_core.progress import OnProgress, silent
from ecf_core.training.early_stopping import Judge, validation_judge

Values = dict[str, Any]  # hyperparameters by name


class Unavailable(EcfError):
    """This model cannot run here. A comparison notes why, and goes on without it."""


@dataclass(frozen=True)
class Problem:
    """No test like is in here, so none can leak into tuning."""

    likes: csr_array
    valid: csr_array
    item_tags: csr_array
    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    on_progress: OnProgress = silent

    @cached_property
    def judge(self) -> Judge:
        return validation_judge(self.likes, self.valid, "ndcg")

    def generator(self) -> torch.Generator:
        return torch.Generator(self.device).manual_seed(self.seed)

    def require(self, floats: float) -> None:
        """Refuse before allocating more single-precision numbers than there is memory for."""
        needed, free = 4 * floats, psutil.virtual_memory().available
        if needed > free:
            raise Unavailable(
                f"It needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
                "Trim the data with --k-core."
            )


class Recommender(NamedTuple):
    scores: Scorer
    item_vectors: NDArray[np.float32] | None = None
    tag_preferences: Scorer | None = None  # users × tags: how the explainable baselines explain


class Ladder(NamedTuple):
    """The values that a hyperparameter may take, in order, and the one to try first."""

    rungs: tuple[float, ...]
    start: float


class Baseline(NamedTuple):
    fit: Callable[..., Recommender]  # takes a Problem, and a keyword for each ladder
    ladders: dict[str, Ladder]
    tuned_as: str | None = None  # the baseline whose tuned values it takes over

    @property
    def starting_values(self) -> Values:
        return {name: ladder.start for name, ladder in self.ladders.items()}
