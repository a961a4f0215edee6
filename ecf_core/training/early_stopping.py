"""The training loop of every model that stops on validation likes."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import Tensor, nn

from ecf_core.arrays import in_batches
from ecf_core.model.ranking import Scorer, rule_out
from ecf_core.progress import OnProgress, Progress

# Validating after every epoch must cost less than the epoch.
MOST_VALIDATED_USERS = 2000
CUTOFF = 20
Judge = Callable[[Scorer], float]


class Learner(nn.Module):
    def loss(self, batch: Any) -> Tensor:
        raise NotImplementedError

    def scorer(self) -> Callable[[Tensor], Tensor]:
        """User numbers -> users × items, by the present parameters."""
        raise NotImplementedError


class Batches(Protocol):
    """Each pass is one epoch."""

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[Any]: ...


class Schedule(NamedTuple):
    learning_rate: float
    epochs: int = 200
    patience: int = 10


def numpy_scorer(learner: Learner) -> Scorer:
    with torch.no_grad():
        scores, device = learner.eval().scorer(), next(learner.parameters()).device
    return torch.no_grad()(lambda users: scores(torch.as_tensor(users, device=device)).cpu().numpy())


def validation_judge(known: csr_array, valid: csr_array, metric: Literal["recall", "ndcg"]) -> Judge:
    """The mean `metric` at 20 of a fixed sample of users. It is NaN if there are no validation likes.

    This is `accuracy_by_user` cut down to one figure. It runs after every epoch, and torch's topk makes it
    several times as fast.
    """
    counts, length = np.diff(valid.indptr), min(CUTOFF, valid.shape[1])
    sample = np.sort(np.random.default_rng(0).permutation(np.flatnonzero(counts))[:MOST_VALIDATED_USERS])
    discount = 1 / np.log2(np.arange(length) + 2)

    def by_user(scorer: Scorer, users: NDArray[np.intp]) -> NDArray[np.floating]:
        lists = torch.from_numpy(rule_out(scorer(users), known[users])).topk(length).indices.numpy()
        hits = np.take_along_axis(valid[users].toarray(), lists, 1)
        if metric == "recall":
            return hits.sum(1) / counts[users]
        return hits @ discount / discount.cumsum()[np.minimum(counts[users], length) - 1]

    def judge(scorer: Scorer) -> float:
        total = sum(by_user(scorer, users).sum() for users in in_batches(sample, valid.shape[1]))
        return float(total / len(sample)) if len(sample) else np.nan

    return judge


class _Contestant:
    """One learner with its optimiser and its best epoch so far."""

    def __init__(self, learner: Learner, learning_rate: float) -> None:
        self.learner = learner
        self.optimiser = torch.optim.Adam(learner.parameters(), learning_rate, fused=True)
        self.best, self.stale_epochs = -np.inf, 0
        self.best_state: dict[str, Tensor] = {}
        self.losses: list[Tensor] = []

    def begin_epoch(self) -> None:
        self.learner.train()
        self.losses = []

    def step(self, batch: Any) -> None:
        loss = self.learner.loss(batch)
        self.optimiser.zero_grad()
        loss.backward()
        self.optimiser.step()
        self.losses.append(loss.detach())

    def end_epoch(self, judge: Judge) -> None:
        figure = judge(numpy_scorer(self.learner))
        self.stale_epochs += 1
        if figure > self.best or np.isnan(figure):  # with nothing to validate on, the latest epoch stands
            self.best, self.stale_epochs = figure, 0
            self.best_state = {name: value.clone() for name, value in self.learner.state_dict().items()}


def train_side_by_side(
    learners: Sequence[Learner], batches: Batches, judge: Judge, schedule: Schedule, on_progress: OnProgress
) -> None:
    """Independent learners share the work of preparing each batch. Each one ends at its own best epoch."""
    everyone = [_Contestant(learner, schedule.learning_rate) for learner in learners]
    running = everyone
    for epoch in range(schedule.epochs):
        # Nobody knows which epoch is the last, so progress counts the steps of this one.
        stage = f"Training, epoch {epoch + 1}"
        for contestant in running:
            contestant.begin_epoch()
        for step, batch in enumerate(batches):
            on_progress(Progress(stage, step, len(batches)))
            for contestant in running:
                contestant.step(batch)
        loss = torch.stack([torch.stack(contestant.losses).mean() for contestant in everyone]).mean()
        on_progress(Progress(stage, len(batches), len(batches), loss.item()))
        for contestant in running:
            contestant.end_epoch(judge)
        if not (
            running := [contestant for contestant in running if contestant.stale_epochs < schedule.patience]
        ):
            break
    for contestant in everyone:
        contestant.learner.load_state_dict(contestant.best_state)
