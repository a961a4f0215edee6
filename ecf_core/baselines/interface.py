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
from ecf_core.training.early_stopping import validation_judge

Values = dict[str, Any]  # hyperparameters by name
HistoryScorer = Callable[[csr_array], NDArray[np.floating]]


class Unavailable(EcfError):
    """This model cannot run here. A comparison notes why, and goes on without it."""


@dataclass(frozen=True)
class TrainingData:
    """No test like is in here, so none can leak into tuning."""

    likes: csr_array
    valid: csr_array
    item_tags: csr_array
    seed: int = 0
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    on_progress: OnProgress = silent

    @cached_property
    def validation_ndcg(self) -> Callable[[Scorer], float]:
        return validation_judge(self.likes, self.valid, "ndcg")

    def generator(self) -> torch.Generator:
        return torch.Generator(self.device).manual_seed(self.seed)

    def require(self, floats: float) -> None:
        """Refuse before allocating more single-precision numbers than there is memory for."""
        needed, free = 4 * floats, psutil.virtual_memory().available
        if needed > free:
            raise Unavailable(
                f"It needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free. "
                "Trim the data with `k_core`."
            )

    def require_tags(self) -> csr_array:
        if not self.item_tags.nnz:
            raise Unavailable("It needs tags, and these items have none.")
        return self.item_tags


class BaselineModel(NamedTuple):
    scores: Scorer
    item_vectors: NDArray[np.float32] | None = None
    tag_preferences: Scorer | None = None  # users × tags: how the explainable baselines explain
    history_scores: HistoryScorer | None = None  # of a model that can take any weighted histories

    @classmethod
    def of_histories(cls, scores: HistoryScorer, likes: csr_array) -> "BaselineModel":
        return cls(lambda users: scores(likes[users]), history_scores=scores)


class Hyperparameter(NamedTuple):
    values: tuple[float, ...]  # in order
    start: float


class Baseline(NamedTuple):
    fit: Callable[..., BaselineModel]  # takes TrainingData, and a keyword for each hyperparameter
    hyperparameters: dict[str, Hyperparameter]
    tuned_as: str | None = None  # the baseline whose tuned values it takes over
    stops_early: bool = True  # on validation likes. The others are the ones given recency and trend

    @property
    def starting_values(self) -> Values:
        return {name: hyperparameter.start for name, hyperparameter in self.hyperparameters.items()}
