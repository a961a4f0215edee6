"""The tasks that compare models and sweep settings."""

from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel

from ecf_core.experiments.plan import QUICK_MODELS, Plan, Value, plan_comparison, plan_sweep
from ecf_core.jobs.data_source import DataSource
from ecf_core.progress import OnProgress, Progress, silent

if TYPE_CHECKING:
    from ecf_core.experiments.study import Study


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
