"""From a data set to a measured Run."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from time import perf_counter
from typing import NamedTuple

from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.evaluation.protocol import HoldOut, choose_hold_out, measure
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.run import Run
from ecf_core.settings import Settings
from ecf_core.store.manifest import Manifest
from ecf_core.tags.decisions import TagDecisions
from ecf_core.training.atlas import chart_clusters


class Trial(NamedTuple):
    """Held-out likes, and a forest that has not seen them."""

    held: HoldOut
    forest: Forest


@dataclass
class Training:
    """The making of one run. Every rank of a `torchrun` job fits, and only the first finishes."""

    data: Dataset
    settings: Settings
    on_progress: OnProgress = silent
    earlier: Model | None = None  # the model that an update continues
    trial: Trial | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    curve: list[float] = field(default_factory=list)

    def fit_trial(self) -> None:
        if not self.settings.test_share:
            return
        held = choose_hold_out(self.data, self.settings.split, self.settings.test_share)
        if held.test.nnz:
            with self._timed("trial"):
                self.trial = Trial(held, self._fitted(held.train, self._report_trial))

    def fit(self) -> Forest:
        """On all of the data, since the held-out likes are often the latest and the most valuable."""
        with self._timed("fit"):
            timeless = self.settings.split == "random"
            return self._fitted(self.data.without_times() if timeless else self.data, self._report)

    def finish(self, forest: Forest) -> Run:
        from ecf_core.training.devices import choose_device, device_notices
        from ecf_core.training.fit import used_settings

        data, trial, self.trial = self.data, self.trial, None  # freed before the run is saved
        self.on_progress(Progress("Measuring"))
        with self._timed("measure"):
            held = (
                trial.held if trial else HoldOut(data, csr_array(data.likes.shape), data.items, "random", "")
            )
            measured = measure(trial.forest if trial else forest, held)
        self.on_progress(Progress("Naming the clusters"))
        with self._timed("atlas"):
            model = Model(data=data, forest=forest, atlas=chart_clusters(data, forest, self.earlier))
        used = used_settings(data, self.settings, self.earlier)
        manifest = Manifest.now(
            dataset=data.name,
            fingerprint=data.fingerprint,
            counts={
                **data.counts,
                "clusters": int((forest.sizes > 0).sum()),
                "tested_users": len(held.users),
            },
            settings=self.settings,
            used_settings=used.model_dump(include=set(Settings.fields_of(used.recipe))),
            device=choose_device(self.settings.device).type,
            seconds=self.seconds,
            test=held.description if trial or self.settings.test_share else "",
            test_key=held.key if measured.metrics else "",
            metrics=measured.metrics,
            curve=self.curve,
            notices=[*device_notices(self.settings.device), *_lowered(self.settings, used)],
        )
        return Run(model=model, manifest=manifest, held_out=held.table(), user_metrics=measured.by_user)

    def _fitted(self, data: Dataset, on_progress: OnProgress) -> Forest:
        on_progress(Progress("Preparing"))
        from ecf_core.training.fit import fit_forest  # torch takes seconds to import

        return fit_forest(data, self.settings, on_progress, start=self.earlier)

    def _report(self, progress: Progress) -> None:
        if progress.loss is not None:
            self.curve.append(progress.loss)
        self.on_progress(progress)

    def _report_trial(self, progress: Progress) -> None:
        self.on_progress(replace(progress, stage=f"{progress.stage} for the test", loss=None))

    @contextmanager
    def _timed(self, stage: str) -> Iterator[None]:
        began = perf_counter()
        yield
        self.seconds[stage] = perf_counter() - began


def train(data: Dataset, settings: Settings | None = None, on_progress: OnProgress = silent) -> Run:
    """Measure the recipe on likes that it has not seen, and then fit it on all of them."""
    if not (isinstance(data, Dataset) and isinstance(settings, Settings | None)):
        raise EcfError("Call train(ecf.read_dataset(interactions, items), ecf.Settings(...)).")
    training = Training(TagDecisions(data).for_training(), settings or Settings(), on_progress)
    training.fit_trial()
    return training.finish(training.fit())


def _lowered(asked: Settings, used: Settings) -> list[str]:
    """Defaults are fitted to the data without a word; a value that someone chose is not."""
    usual = Settings(recipe=asked.recipe)
    return [
        f"This data is too small for {name}={wanted}, so it was trained with {getattr(used, name)}."
        for name in ("trees", "clusters", "top_m", "top_n", "dimensions")
        if (wanted := getattr(asked, name)) not in (getattr(usual, name), getattr(used, name))
    ]
