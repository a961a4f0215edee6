"""`ecf.compare` and `ecf.sweep`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.experiments.plan import Plan, plan_comparison, plan_sweep, ready_sweep
from ecf_core.experiments.tables import plan_table
from ecf_core.progress import OnProgress, silent
from ecf_core.settings import Settings


def compare(
    data: Dataset,
    models: Iterable[str] | None = None,
    settings: Settings | None = None,
    *,
    seeds: int = 1,
    on_progress: OnProgress = silent,
) -> pd.DataFrame:
    """Tune, train and measure models on one split. A row for each model; a second call resumes.

    `settings` shape the split, and the forest of their recipe.
    """
    base = _checked(data, settings)
    chosen = None if models is None else list(map(str, _listed(models)))
    plan = plan_comparison("", chosen, seeds, {}, base)
    return _table(plan, f"compare(data, {chosen}", data, base, on_progress)


def sweep(
    data: Dataset,
    grid: Mapping[str, Any] | str,
    settings: Settings | None = None,
    *,
    seeds: int = 1,
    on_progress: OnProgress = silent,
) -> pd.DataFrame:
    """Measure `settings` with each combination of `grid`: {"top_m": [2, 4]}, or a ready grid's name."""
    base = _checked(data, settings)
    if not isinstance(grid, Mapping):
        grid = ready_sweep(base.recipe, str(grid))
    lists = {name: _listed(values) for name, values in grid.items()}
    plan = plan_sweep("", None, lists, seeds, {}, base)
    return _table(plan, f"sweep(data, {lists}", data, base, on_progress)


def _checked(data: Dataset, settings: Settings | None) -> Settings:
    if not (isinstance(data, Dataset) and isinstance(settings, Settings | None)):
        raise EcfError("Give data from ecf.read_dataset(...) or run.data, and settings as ecf.Settings(...).")
    return settings or Settings()


def _listed(values: Any) -> list[Any]:
    listed = values if pd.api.types.is_list_like(values) else [values]
    return [value.item() if isinstance(value, np.generic) else value for value in listed]


def _table(plan: Plan, call: str, data: Dataset, base: Settings, on_progress: OnProgress) -> pd.DataFrame:
    from ecf_core.experiments.execute import execute  # torch, once the input is known to be good

    changed = ", ".join(f"{key}={value!r}" for key, value in base.model_dump(exclude_defaults=True).items())
    plan = plan.model_copy(update={"command": f"ecf.{call}, ecf.Settings({changed}), seeds={plan.seeds})"})
    return plan_table(execute(plan, data, base.device, on_progress), plan)
