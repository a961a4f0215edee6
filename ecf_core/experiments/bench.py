"""One split of a data set, on which any candidate is trained and measured in the same way."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from time import process_time
from typing import NamedTuple

import torch

from ecf_core.baselines import baseline
from ecf_core.baselines.interface import Problem, Recommender, Values
from ecf_core.data.dataset import Dataset
from ecf_core.data.split import hold_out
from ecf_core.errors import EcfError
from ecf_core.evaluation.accuracy import accuracy_by_user, forest_scorer
from ecf_core.evaluation.explanations import Panel
from ecf_core.evaluation.intervals import group_means
from ecf_core.experiments.cluster_judge import ClusterJudge
from ecf_core.experiments.plan import Candidate, Plan
from ecf_core.experiments.study import INTERVAL_METRICS, Figures, Result, Study
from ecf_core.model.forest import Forest
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.training.devices import choose_device, memory_advice
from ecf_core.training.fit import fit_forest

DECIMALS = 5


class Trained(NamedTuple):
    model: Forest | Recommender
    curve: list[float]
    cpu_seconds: float


class Bench:
    """Every model learns from the training likes alone. Validation likes only tune it and stop it."""

    def __init__(self, data: Dataset, plan: Plan, device: str) -> None:
        if plan.split == "time" and data.like_times is None:
            raise EcfError("A split by time needs timestamps. Name their column, or use the random split.")
        times, share = data.like_times if plan.split == "time" else None, plan.test_share
        self.data, self.test = data, hold_out(data.likes, share, times)
        self.seen = data.likes - self.test
        seen_times = None if times is None else times[self.test[data.likes.nonzero()] == 0]
        valid = hold_out(self.seen, share / (1 - share), seen_times, seed=1)
        if not (valid.nnz and self.test.nnz):
            raise EcfError("There are too few likes to hold any out for tuning and testing. Use more data.")
        self.problem = Problem(self.seen - valid, valid, data.item_tags, device=choose_device(device))
        digest = hashlib.sha256(data.fingerprint.encode())
        for part in (valid, self.test):
            digest.update(part.indptr.astype("<i8").tobytes() + part.indices.astype("<i8").tobytes())
        order = "at random" if times is None else "by time"
        self.blank_study = Study(
            dataset=data.name,
            summary=data.summary,
            split=f"{100 - 200 * share:g}/{100 * share:g}/{100 * share:g} {order}",
            key=digest.hexdigest()[:10],
        )

    @cached_property
    def panel(self) -> Panel:
        return Panel(self.problem.likes, self.seen)

    @cached_property
    def cluster_judge(self) -> ClusterJudge:
        return ClusterJudge(self.problem, self.data.tags)

    def train_forest(self, candidate: Candidate, seed: int, on_progress: OnProgress) -> Trained:
        problem = self.problem
        settings = Settings(
            recipe=candidate.model, seed=seed, device=problem.device.type, **candidate.settings
        )
        return _timed(
            lambda tell: fit_forest(self.data, problem.likes, settings, tell, problem.valid), on_progress
        )

    def train_baseline(self, name: str, values: Values, seed: int, on_progress: OnProgress) -> Trained:
        fit = baseline(name).fit
        return _timed(
            lambda tell: fit(replace(self.problem, seed=seed, on_progress=tell), **values), on_progress
        )

    def measure(self, candidate: Candidate, seed: int, trained: Trained) -> Result:
        model = trained.model
        rivals: dict[str, Figures] = {}
        if isinstance(model, Forest):
            scorer = forest_scorer(model, self.problem.likes)
            own, rivals = self.cluster_judge.figures(model)
            figures = self.panel.figures(scorer, forest=model) | own
        else:
            scorer = model.scores
            figures = self.panel.figures(scorer, model.item_vectors)
        by_user = accuracy_by_user(scorer, self.seen, self.test)
        return Result(
            candidate=candidate,
            seed=seed,
            figures=_rounded(by_user.mean().to_dict() | figures),
            groups={name: group_means(by_user[name]).round(DECIMALS).tolist() for name in INTERVAL_METRICS},
            rivals={name: _rounded(rival) for name, rival in rivals.items()},
            curve=[float(f"{loss:.4g}") for loss in trained.curve],
            cpu_seconds=round(trained.cpu_seconds, 2),
            threads=torch.get_num_threads(),
            device=self.problem.device.type,
        )


def _timed(fit: Callable[[OnProgress], Forest | Recommender], on_progress: OnProgress) -> Trained:
    """CPU time, because other work on the machine stretches the time on the clock."""
    began, curve = process_time(), []

    def record(progress: Progress) -> None:
        if progress.loss is not None:
            curve.append(progress.loss)
        on_progress(progress)

    with memory_advice():
        return Trained(fit(record), curve, process_time() - began)


def _rounded(figures: Figures) -> Figures:
    return {name: round(value, DECIMALS) for name, value in figures.items()}
