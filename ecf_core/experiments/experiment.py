"""One split of a data set, on which any candidate is trained and measured in the same way."""

import hashlib
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from time import process_time
from typing import NamedTuple

import torch

from ecf_core.baselines import baseline
from ecf_core.baselines.interface import BaselineModel, TrainingData, Values
from ecf_core.baselines.tuning import uses_of_time, with_time
from ecf_core.data.dataset import Dataset
from ecf_core.data.split import hold_out
from ecf_core.errors import EcfError
from ecf_core.evaluation.accuracy import accuracy_by_user, forest_scorer
from ecf_core.evaluation.explanations import ExplanationMetrics
from ecf_core.evaluation.intervals import group_means
from ecf_core.evaluation.protocol import choose_hold_out
from ecf_core.experiments.cluster_quality import ClusterQuality
from ecf_core.experiments.plan import Candidate, Plan
from ecf_core.experiments.study import INTERVAL_METRICS, Figures, Result, Study, code_version
from ecf_core.model.forest import Forest
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.training.devices import choose_device
from ecf_core.training.fit import fit_forest, used_settings
from ecf_core.training.paper.fit import VALIDATION_SHARE

DECIMALS = 5


class TimedModel(NamedTuple):
    model: Forest | BaselineModel
    curve: list[float]
    cpu_seconds: float


class Experiment:
    """Test likes are held out as for a run, and validation likes are then held out of the rest in turn.

    On a random split, validation likes only tune and stop a model, as in the paper. On a split by time they
    are the most telling likes of all, so a tuned model is fitted again with them.
    """

    def __init__(self, data: Dataset, plan: Plan, device: str) -> None:
        share = plan.test_share
        self.data, self.device = data, choose_device(device)
        self.test = choose_hold_out(data, plan.split, share)
        self.validation = choose_hold_out(self.test.train, "auto", share / (1 - share), seed=1)
        if not (self.validation.test.nnz and self.test.test.nnz):
            raise EcfError("There are too few likes to hold any out for tuning and testing. Use more data.")
        self.refits = self.test.kind != "random"
        self.train = (self.test if self.refits else self.validation).train
        self.for_tuning = TrainingData(
            self.validation.train.likes, self.validation.test, data.item_tags, device=self.device
        )
        self._cluster_quality: ClusterQuality | None = None

    @cached_property
    def blank_study(self) -> Study:
        version, device = code_version(), self.device.type
        tags = self.data.label_tags.lists  # some come from titles, which the fingerprint leaves out
        identity = (self.data.fingerprint, tags, self.test.key, self.validation.key, version, device)
        return Study(
            dataset=self.data.name,
            summary=self.data.summary,
            split=self.test.description,
            key=hashlib.sha256(repr(identity).encode()).hexdigest()[:10],
            version=version,
            device=device,
        )

    @cached_property
    def for_early_stopping(self) -> TrainingData:
        if not self.refits:
            return self.for_tuning
        aside = hold_out(self.train.likes, VALIDATION_SHARE, seed=1)
        return replace(self.for_tuning, likes=self.train.likes - aside, valid=aside)

    @cached_property
    def explanation_metrics(self) -> ExplanationMetrics:
        return ExplanationMetrics(self.train.histories, self.test.train.likes)

    def train_forest(self, candidate: Candidate, seed: int, on_progress: OnProgress) -> TimedModel:
        settings, valid = self._settings(candidate, seed), None if self.refits else self.validation.test
        return _timed(lambda tell: fit_forest(self.train, settings, tell, valid), on_progress)

    def try_values(
        self, name: str, values: Values, on_progress: OnProgress
    ) -> tuple[Values, float, TimedModel]:
        """One tuning trial: the values with their best use of time, their validation NDCG, and the model."""
        timed, known = _fit_baseline(name, self.for_tuning, values, on_progress), self.validation.train
        model = timed.model
        assert isinstance(model, BaselineModel)
        uses = [{}] if baseline(name).stops_early else uses_of_time(model, known)
        figures = [self.for_tuning.validation_ndcg(with_time(model, known, use).scores) for use in uses]
        return values | uses[figures.index(max(figures))], round(max(figures), DECIMALS), timed

    def train_baseline(self, name: str, values: Values, seed: int, on_progress: OnProgress) -> TimedModel:
        if baseline(name).stops_early:
            return _fit_baseline(name, replace(self.for_early_stopping, seed=seed), values, on_progress)
        data = replace(self.for_tuning, likes=self.train.likes, seed=seed)
        timed = _fit_baseline(name, data, values, on_progress)
        assert isinstance(timed.model, BaselineModel)
        return timed._replace(model=with_time(timed.model, self.train, values))

    def measure(self, candidate: Candidate, seed: int, timed: TimedModel, on_progress: OnProgress) -> Result:
        model = timed.model
        rivals: dict[str, Figures] = {}
        resolved = {}
        on_progress(Progress("Measuring explanations"))
        if isinstance(model, Forest):
            scorer = forest_scorer(model, self.train.histories)
            figures = self.explanation_metrics.figures(scorer, forest=model)
            if self.data.label_tags.items.nnz:  # the cluster metrics are about labels
                own, rivals = self._clusters(on_progress).figures(model, on_progress)
                figures |= own
            used = used_settings(self.train, self._settings(candidate, seed))
            resolved = used.model_dump(include=candidate.automatic, exclude_none=True)
        else:
            scorer = model.scores
            figures = self.explanation_metrics.figures(scorer, model.item_vectors)
        on_progress(Progress("Measuring accuracy"))
        by_user = accuracy_by_user(scorer, self.test.train.likes, self.test.test)
        return Result(
            candidate=candidate,
            seed=seed,
            resolved=resolved,
            figures=_rounded(by_user.mean().to_dict() | figures),
            groups={name: group_means(by_user[name]).round(DECIMALS).tolist() for name in INTERVAL_METRICS},
            rivals={name: _rounded(rival) for name, rival in rivals.items()},
            curve=[float(f"{loss:.4g}") for loss in timed.curve],
            cpu_seconds=round(timed.cpu_seconds, 2),
            threads=torch.get_num_threads(),
            device=self.device.type,
        )

    def _settings(self, candidate: Candidate, seed: int) -> Settings:
        return Settings(recipe=candidate.model, seed=seed, device=self.device.type, **candidate.settings)

    def _clusters(self, on_progress: OnProgress) -> ClusterQuality:
        if self._cluster_quality is None:
            data = replace(self.for_early_stopping, on_progress=on_progress)
            self._cluster_quality = ClusterQuality(data, self.data.label_tags)
        return self._cluster_quality


def _fit_baseline(name: str, data: TrainingData, values: Values, on_progress: OnProgress) -> TimedModel:
    own = {key: values[key] for key in baseline(name).hyperparameters}
    return _timed(lambda tell: baseline(name).fit(replace(data, on_progress=tell), **own), on_progress)


def _timed(fit: Callable[[OnProgress], Forest | BaselineModel], on_progress: OnProgress) -> TimedModel:
    """CPU time, because other work on the machine stretches the time on the clock."""
    began, curve = process_time(), []

    def record(progress: Progress) -> None:
        if progress.loss is not None:
            curve.append(progress.loss)
        on_progress(progress)

    return TimedModel(fit(record), curve, process_time() - began)


def _rounded(figures: Figures) -> Figures:
    return {name: round(value, DECIMALS) for name, value in figures.items()}
