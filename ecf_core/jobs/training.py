"""The tasks that end in a saved run."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from ecf_core.data.dataset import Dataset
from ecf_core.data.report import Report
from ecf_core.data.tag_edits import edits_in, with_tag_edits
from ecf_core.errors import EcfError
from ecf_core.fitting import Training
from ecf_core.jobs.data_source import DataSource
from ecf_core.jobs.uploads import discard_uploads
from ecf_core.progress import OnProgress, Progress
from ecf_core.run import Run, load
from ecf_core.settings import Settings
from ecf_core.store.artifacts import artifacts_folder, find_run, free_name, run_folder
from ecf_core.store.atomic import check_writable, disk_advice, writer_lock
from ecf_core.store.cluster_names import read_names
from ecf_core.store.folder import check_destination
from ecf_core.store.manifest import Parent, read_manifest
from ecf_core.tags.catalogue import continuing, saved_catalogue
from ecf_core.tags.decisions import TagDecisions
from ecf_core.training.torchrun import data_for_ranks, is_leader
from ecf_core.updating import Forget, continued_training, finish_update, updated_data


class _NewRun(BaseModel, frozen=True):
    name: str | None = None
    overwrite: bool = False

    def perform(self, on_progress: OnProgress) -> str:
        """Returns the new run's name."""
        run = self.saved_run(on_progress)
        return run.folder.name if run and run.folder else ""

    def saved_run(self, on_progress: OnProgress) -> Run | None:
        """None in a `torchrun` job's other ranks, which leave the saving to the first."""
        raise NotImplementedError

    def check_destination(self) -> None:
        if self.name is not None:
            check_destination(run_folder(self.name), self.overwrite)
        check_writable(artifacts_folder())

    def save(self, run: Run, usual_name: str) -> None:
        """A name that another run has taken since the check is numbered, so that this one is not lost."""
        with disk_advice(artifacts_folder()), writer_lock(artifacts_folder()):
            if self.name is not None and self.overwrite:
                run.save(run_folder(self.name), overwrite=True)
            else:
                run.save(run_folder(free_name(self.name or usual_name)))


class Train(_NewRun, frozen=True):
    kind: Literal["train"] = "train"
    source: DataSource
    settings: Settings = Settings()
    accepted_tags: bool = False  # add the tags that editors have accepted
    before: str | None = None  # the run that the new one follows: to compare with, and to take names from

    @property
    def title(self) -> str:
        return "Training"

    def saved_run(self, on_progress: OnProgress) -> Run | None:
        self.check_destination()
        on_progress(Progress("Reading the data"))
        with data_for_ranks(self._read, self.settings) as data:
            training = Training(data, self.settings, on_progress)
            training.fit_trial()
            forest = training.fit()
        if not is_leader():
            return None
        run = training.finish(forest)
        on_progress(Progress("Saving"))
        with suppress(EcfError):  # losing the earlier run must not lose this one
            self._follow_earlier(run)
        self.save(run, run.data.name)
        discard_uploads(self.source.interactions, self.source.items)
        return run

    def _follow_earlier(self, run: Run) -> None:
        if not (name := self.source.run or self.before):
            return
        earlier = read_manifest(folder := find_run(name))
        if self.source.run or earlier.dataset == run.data.name:
            parent = Parent(name=folder.name, created=earlier.created)
            run.manifest = run.manifest.model_copy(update={"parent": parent})
        if read_names(folder):
            run.take_names_from(load(folder))

    def _read(self) -> Dataset:
        data = self.source.read()
        if self.name is not None and self.overwrite:
            data = _with_editors_work(data, run_folder(self.name))
        return TagDecisions(data).for_training(self.accepted_tags)


def _with_editors_work(data: Dataset, replaced: Path) -> Dataset:
    """The run that is overwritten passes on its catalogue, and the tags that were hidden or merged in it."""
    with suppress(OSError, ValidationError):
        if edits := edits_in(Report.model_validate_json((replaced / "report.json").read_bytes())):
            data = with_tag_edits(data, edits | edits_in(data.report))
    return continuing(data, saved_catalogue(replaced))


class Update(_NewRun, frozen=True):
    kind: Literal["update"] = "update"
    run: str
    interactions: Path | None = None
    items: Path | None = None
    forget: list[str] = []  # users or items
    forget_users: list[str] = []
    forget_items: list[str] = []
    options: dict[str, Any] = {}  # for reading, where the run's own do not serve
    device: str = "auto"

    @property
    def title(self) -> str:
        return "Updating"

    @property
    def before(self) -> str:
        return self.run

    def saved_run(self, on_progress: OnProgress) -> Run | None:
        self.check_destination()
        on_progress(Progress("Reading the data"))
        earlier, forget = load(find_run(self.run)), Forget(self.forget, self.forget_users, self.forget_items)
        read = partial(updated_data, earlier.data, self.interactions, self.items, forget, self.options)
        with data_for_ranks(read, earlier.settings.changed(device=self.device)) as data:
            training = continued_training(earlier, data, self.device, on_progress)
            forest = training.fit()
        if not is_leader():
            return None
        run = finish_update(earlier, training, forest)
        on_progress(Progress("Saving"))
        self.save(run, re.sub(r"-\d{1,3}$", "", Path(self.run).name))  # after shop-2 comes shop-3
        discard_uploads(self.interactions, self.items)
        return run
