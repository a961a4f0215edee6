"""What a comparison or a sweep asks for. Nothing here trains, so a mistake is reported at once."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any, Literal

from pydantic import BaseModel

from ecf_core import baselines
from ecf_core.errors import EcfError, unknown
from ecf_core.settings import AUTOMATIC, Settings, as_typed

Value = int | float | str
MOST_SEEDS, MOST_CANDIDATES = 20, 400

FORESTS: dict[str, tuple[str, dict[str, Value]]] = {
    "joint": ("ECF joint", {"recipe": "joint"}),
    "paper": ("ECF paper", {"recipe": "paper"}),
    "paper-single": ("ECF_single", {"recipe": "paper", "trees": 1}),
    "paper-lgn": ("ECF_LGN", {"recipe": "paper", "backbone": "lightgcn"}),
}
MODELS = {name: title for name, (title, _) in FORESTS.items()} | baselines.TITLES
DEFAULTS = Settings()
QUICK_BASELINES = ("popularity", "item-knn", "ease", "als", "mf")

# The paper's Figures 1 and 3. Joint has no λ; its weight between losses is the reasons'.
READY_SWEEPS: dict[str, dict[str, dict[str, list[Value]]]] = {
    "joint": {
        "m-n": {"top_m": [1, 2, 3, 6], "top_n": [12, 24, 48]},
        "weight": {"reason_weight": [0, 0.02, 0.1, 0.2, "auto"]},
        "trees": {"trees": [1, 3, 5, 9]},
    },
    "paper": {
        "m-n": {"top_m": [10, 20, 40], "top_n": [10, 20, 40]},
        "weight": {"cf_weight": [0, 0.2, 0.6, 1]},
        "trees": {"trees": [1, 3, 5, 9]},
    },
}
_SHARED = ("device", "seed", "test_share", "split")  # these belong to the whole job


class Candidate(BaseModel, frozen=True):
    """A baseline by its name, or a recipe with every setting that shapes its forest."""

    model: str
    settings: dict[str, Value] = {}

    @property
    def automatic(self) -> set[str]:
        return {name for name, value in self.settings.items() if value == AUTOMATIC}


class Plan(BaseModel, frozen=True):
    command: str  # remakes the results
    candidates: dict[str, Candidate]  # by title
    varied: list[str] = []  # the settings that a sweep varies; none in a comparison
    seeds: int = 1
    test_share: float = 0.1
    split: Literal["auto", "random", "time"] = "random"

    def covers(self, other: "Plan") -> bool:
        """Whether this asks for all that `other` does."""
        has_all = all(candidate in self.candidates.values() for candidate in other.candidates.values())
        return has_all and self.varied == other.varied and self.seeds >= other.seeds


def usual_models(recipe: str) -> list[str]:
    return [recipe, *QUICK_BASELINES]


def plan_comparison(
    source: str,
    models: Sequence[str] | None,
    seeds: int,
    changes: Mapping[str, Any],
    base: Settings = DEFAULTS,
) -> Plan:
    """`source` is the data as a command names it.

    `base` shapes the split and the forests of its own recipe. A change applies to each recipe that has it.
    """
    models = usual_models(base.recipe) if models is None else models
    if list(models) == ["all"]:
        models = list(MODELS)
    if not models:
        raise EcfError(f"Choose at least one model from {', '.join(MODELS)}.")
    candidates = {}
    for name in models:
        if name not in MODELS:
            raise unknown("model", name, MODELS)
        if name in FORESTS:
            fixed = FORESTS[name][1]
            own = {key: value for key, value in changes.items() if key in sweepable(str(fixed["recipe"]))}
            candidate = _forest(_start(base, str(fixed["recipe"])).changed(**own | fixed))
            candidates[MODELS[name] + _differences(candidate, Settings(**fixed))] = candidate
        else:
            candidates[MODELS[name]] = Candidate(model=name)
    _check_settings(changes, [*_SHARED, *(key for c in candidates.values() for key in c.settings)])
    command = f"ecf compare {source} --models {shlex.quote(','.join(models))}"
    return _plan(command, candidates, [], seeds, changes, base)


def plan_sweep(
    source: str,
    recipe: str | None,
    grid: Mapping[str, Sequence[Any]],
    seeds: int,
    changes: Mapping[str, Any],
    base: Settings = DEFAULTS,
) -> Plan:
    start = _start(base, recipe := recipe or base.recipe)
    _check_settings(changes, [*_SHARED, *sweepable(recipe)])
    _check_settings(grid, sweepable(recipe))
    if not grid or not 0 < prod(map(len, grid.values())) <= MOST_CANDIDATES:
        raise EcfError(f"A sweep takes 1 to {MOST_CANDIDATES} combinations. Give each setting some values.")
    points = [
        _forest(start.changed(**{**changes, **dict(zip(grid, values, strict=True))}))
        for values in product(*grid.values())
    ]
    candidates = {MODELS[recipe] + _differences(point, Settings(recipe=recipe)): point for point in points}
    flags = " ".join(f"--grid {key}={','.join(map(str, values))}" for key, values in grid.items())
    command = f"ecf sweep {source} --recipe {recipe} {flags}"
    return _plan(command, candidates, list(grid), seeds, changes, base)


def ready_sweep(recipe: str, name: str) -> dict[str, list[Value]]:
    sweeps = READY_SWEEPS[Settings(recipe=recipe).recipe]
    if name not in sweeps:
        raise EcfError(f"There is no ready sweep {name!r}. Choose from {', '.join(sweeps)}.")
    return sweeps[name]


def sweepable(recipe: str) -> list[str]:
    return [name for name in Settings.fields_of(recipe) if name not in ("recipe", *_SHARED)]


def _start(base: Settings, recipe: str) -> Settings:
    return base if recipe == base.recipe else Settings(recipe=recipe)


def _forest(settings: Settings) -> Candidate:
    values = {name: as_typed(getattr(settings, name)) for name in sweepable(settings.recipe)}
    return Candidate(model=settings.recipe, settings=values)


def _differences(candidate: Candidate, usual: Settings) -> str:
    changed = [
        f"{key}={value}"
        for key, value in candidate.settings.items()
        if value != as_typed(getattr(usual, key))
    ]
    return f" ({', '.join(changed)})" if changed else ""


def _check_settings(names: Iterable[str], usable: Iterable[str]) -> None:
    for name in names:
        if name not in Settings.model_fields:
            raise unknown("setting", name, Settings.model_fields)
        if name == "seed":
            raise EcfError("Seeds count up from 0 here. Choose how many with `seeds`.")
        if name not in usable:
            raise EcfError(f"The setting {name} cannot be used that way with these models. Leave it out.")


def _plan(
    command: str,
    candidates: dict[str, Candidate],
    varied: list[str],
    seeds: int,
    changes: Mapping[str, Any],
    base: Settings,
) -> Plan:
    inherited = {"split": base.split, "test_share": base.test_share or DEFAULTS.test_share}
    shared = Settings(**inherited | {key: value for key, value in changes.items() if key in _SHARED})
    if seeds not in range(1, MOST_SEEDS + 1):
        raise EcfError(f"Use 1 to {MOST_SEEDS} seeds, not {seeds!r}.")
    if not 0 < shared.test_share < 0.5:
        raise EcfError("`test_share` is held out twice, to tune and to test. Keep it above 0 and below 0.5.")
    flags = [f"--set {key}={value}" for key, value in changes.items() if key != "device"]
    return Plan(
        command=" ".join([command, *flags, f"--seeds {seeds}"]),
        candidates=candidates,
        varied=varied,
        seeds=seeds,
        test_share=shared.test_share,
        split=shared.split,
    )
