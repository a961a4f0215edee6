"""Long pieces of work, described as plain data so that a child process can be handed one."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import BaseModel, Field

from ecf_core.data.reading.options import flag
from ecf_core.errors import EcfError
from ecf_core.experiments.plan import QUICK_MODELS, Plan, Value, plan_comparison, plan_sweep
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.settings import Settings

if TYPE_CHECKING:
    from ecf_core.data.dataset import Dataset
    from ecf_core.experiments.study import Study
    from ecf_core.run import Run


class DataSource(BaseModel, frozen=True, extra="forbid"):
    """Where data comes from: a named data set, two files, or a saved run."""

    dataset: str | None = None
    folder: Path | None = None
    interactions: Path | None = None
    items: Path | None = None
    run: str | None = None
    options: dict[str, Any] = {}

    @property
    def arguments(self) -> str:
        """As a command names it, less the folder of a named data set, which differs between machines."""
        options = {"dataset_name" if key == "name" else key: value for key, value in self.options.items()}
        given = {"interactions": self.interactions, "items": self.items, "from_run": self.run, **options}
        words = [self.dataset] if self.dataset else []
        for key, value in given.items():
            if value is not None and value is not False:
                words += [flag(key)] if value is True else [flag(key), str(value)]
        return shlex.join(words)

    def read(self) -> "Dataset":
        import ecf_core as ecf
        from ecf_core.store.artifacts import find_run

        given = {
            name for name in ("dataset", "folder", "interactions", "items", "run") if getattr(self, name)
        }
        if self.dataset and given <= {"dataset", "folder"}:
            return ecf.load_dataset(self.dataset, self.folder, **self.options)
        if self.interactions and self.items and len(given) == 2:
            return ecf.read_dataset(self.interactions, self.items, **self.options)
        if given == {"run"}:
            if self.options:
                raise EcfError("A run's data has been read already. Leave the reading options out.")
            return ecf.load(find_run(self.run)).data
        raise EcfError(
            "Give one source of data: a data set's name, --interactions with --items, or --from-run."
        )


Source = DataSource


class Train(BaseModel, frozen=True):
    kind: Literal["train"] = "train"
    source: DataSource
    settings: Settings = Settings()
    name: str | None = None
    overwrite: bool = False
    accepted_tags: bool = False  # add the tags that editors have accepted
    before: str | None = None  # the run that the new one follows: to compare with, and to take names from

    @property
    def title(self) -> str:
        return "Training"

    def perform(self, on_progress: OnProgress) -> str:
        """Returns the new run's name."""
        run = self.saved_run(on_progress)
        return run.folder.name if run and run.folder else ""

    def saved_run(self, on_progress: OnProgress) -> "Run | None":
        """None in a `torchrun` job's other ranks, which leave the saving to the first."""
        from ecf_core.fitting import finish, fit_own_users
        from ecf_core.store.artifacts import free_name, run_folder
        from ecf_core.store.folder import check_destination
        from ecf_core.training.torchrun import data_for_ranks, is_leader

        if self.name is not None:
            check_destination(run_folder(self.name), self.overwrite)
        on_progress(Progress("Reading the data"))
        with data_for_ranks(self._read, self.settings) as data:
            fit = fit_own_users(data, self.settings, on_progress)
        if not is_leader():
            return None
        run = finish(data, self.settings, fit, on_progress)
        on_progress(Progress("Saving"))
        run.model.given_names = self._names_for(run)
        run.save(run_folder(self.name or free_name(data.name)), self.overwrite and self.name is not None)
        return run

    def _names_for(self, run: "Run") -> dict[int, str]:
        from ecf_core.experiments.two_runs import inherited_names
        from ecf_core.run import load
        from ecf_core.store.artifacts import find_run
        from ecf_core.store.cluster_names import read_names

        with suppress(EcfError):  # losing the earlier run must not lose this one
            if (earlier := self.source.run or self.before) and read_names(folder := find_run(earlier)):
                return inherited_names(load(folder), run)
        return {}

    def _read(self) -> "Dataset":
        from ecf_core.tags.decisions import TagDecisions

        data = self.source.read()
        return TagDecisions(data).applied() if self.accepted_tags else data


class SuggestTags(BaseModel, frozen=True):
    kind: Literal["tags"] = "tags"
    run: str

    @property
    def title(self) -> str:
        return "Finding missing tags"

    def perform(self, on_progress: OnProgress) -> str:
        import ecf_core as ecf
        from ecf_core.store.artifacts import find_run

        ecf.load(find_run(self.run)).suggest_tags(on_progress)
        return "The suggestions are on the Missing tags page."


class _Measure(BaseModel, frozen=True):
    source: DataSource
    seeds: int = 1
    changes: dict[str, Value] = {}  # to the recipes' own settings

    @property
    def plan(self) -> Plan:
        raise NotImplementedError

    def measure(self, on_progress: OnProgress = silent) -> "Study":
        plan = self.plan
        on_progress(Progress("Reading the data"))
        data = self.source.read()
        from ecf_core.experiments.carry_out import carry_out  # torch, once the input is known to be good

        return carry_out(plan, data, str(self.changes.get("device", "auto")), on_progress)

    def perform(self, on_progress: OnProgress) -> str:
        return f"The results for {self.measure(on_progress).dataset} are on the Compare page."


class Compare(_Measure, frozen=True):
    kind: Literal["compare"] = "compare"
    models: list[str] = list(QUICK_MODELS)

    @property
    def title(self) -> str:
        return "Comparing"

    @property
    def plan(self) -> Plan:
        return plan_comparison(self.source.arguments, self.models, self.seeds, self.changes)


class Sweep(_Measure, frozen=True):
    kind: Literal["sweep"] = "sweep"
    recipe: str = "joint"
    grid: dict[str, list[Value]]

    @property
    def title(self) -> str:
        return "Sweeping"

    @property
    def plan(self) -> Plan:
        return plan_sweep(self.source.arguments, self.recipe, self.grid, self.seeds, self.changes)


Task = Annotated[Train | SuggestTags | Compare | Sweep, Field(discriminator="kind")]
