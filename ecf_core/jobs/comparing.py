"""The tasks that compare models and sweep settings."""

from typing import Literal

from pydantic import BaseModel

from ecf_core.experiments.plan import Plan, Value, plan_comparison, plan_sweep
from ecf_core.experiments.study import Study, own_path, study_id
from ecf_core.jobs.data_source import DataSource
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.settings import Settings
from ecf_core.store.artifacts import find_run
from ecf_core.store.manifest import read_manifest


class _Measure(BaseModel, frozen=True):
    source: DataSource
    seeds: int = 1
    changes: dict[str, Value] = {}  # to the recipes' own settings

    @property
    def base(self) -> Settings:
        """A run's data is measured with the run's own settings."""
        return read_manifest(find_run(self.source.run)).next_settings if self.source.run else Settings()

    @property
    def plan(self) -> Plan:
        raise NotImplementedError

    def measure(self, on_progress: OnProgress = silent) -> Study:
        plan = self.plan
        on_progress(Progress("Reading the data"))
        data = self.source.read()
        from ecf_core.experiments.execute import execute  # torch, once the input is known to be good

        return execute(plan, data, str(self.changes.get("device", "auto")), on_progress)

    def perform(self, on_progress: OnProgress) -> str:
        """Returns the study's id."""
        return study_id(own_path(self.measure(on_progress)))


class Compare(_Measure, frozen=True):
    kind: Literal["compare"] = "compare"
    models: list[str] | None = None

    @property
    def title(self) -> str:
        return "Comparing"

    @property
    def plan(self) -> Plan:
        return plan_comparison(self.source.arguments, self.models, self.seeds, self.changes, self.base)


class Sweep(_Measure, frozen=True):
    kind: Literal["sweep"] = "sweep"
    recipe: str | None = None
    grid: dict[str, list[Value]]

    @property
    def title(self) -> str:
        return "Sweeping"

    @property
    def plan(self) -> Plan:
        return plan_sweep(self.source.arguments, self.recipe, self.grid, self.seeds, self.changes, self.base)
