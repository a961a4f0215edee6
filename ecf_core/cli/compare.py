"""`ecf compare` and `ecf sweep`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import Assignments, FormatOption, id_list, key_values
from ecf_core.cli.output import Format, print_table, progress_bar, say
from ecf_core.cli.source import with_source
from ecf_core.errors import EcfError
from ecf_core.experiments.plan import MODELS, READY_SWEEPS, Value, ready_sweep
from ecf_core.progress import Progress

if TYPE_CHECKING:
    from ecf_core.jobs.comparing import Compare, Sweep
    from ecf_core.jobs.data_source import DataSource

Seeds = Annotated[int, Option(metavar="N", help="Train everything this many times.")]
Device = Annotated[str | None, Option(metavar="auto|cpu|cuda", help="Where to train.")]
HEADLINE_FIGURES = (
    "ndcg@10",
    "ndcg@20",
    "recall@20",
    "mep",
    "top3_share",
    "coverage",
    "overall",
    "cpu_seconds",
)


@with_source
def compare(
    source: "DataSource",
    models: Annotated[
        str | None,
        Option(metavar="NAME,NAME", help=f"all, or any of: {', '.join(MODELS)}. Usually the quick ones."),
    ] = None,
    seeds: Seeds = 1,
    assignments: Assignments = None,
    device: Device = None,
    format: FormatOption = "table",
) -> None:
    """Tune, train and measure models on one split. Run it again to resume."""
    from ecf_core.jobs.comparing import Compare

    chosen = None if models is None else id_list([models]) or []
    _report(Compare(source=source, models=chosen, seeds=seeds, changes=_changes(assignments, device)), format)


@with_source
def sweep(
    source: "DataSource",
    recipe: Annotated[
        str | None, Option(metavar="joint|paper", help="How to train; usually joint, or as the run was.")
    ] = None,
    grid: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="A setting's values; repeat for every combination.")
    ] = None,
    ready: Annotated[
        str | None,
        Option(metavar="|".join(READY_SWEEPS["paper"]), help="A grid after the paper's Figures 1 and 3."),
    ] = None,
    seeds: Seeds = 1,
    assignments: Assignments = None,
    device: Device = None,
    format: FormatOption = "table",
) -> None:
    """Measure one recipe over a grid of settings. Run it again to resume."""
    from ecf_core.jobs.comparing import Sweep

    if not (grid or ready):
        raise EcfError("Say what to vary, such as --grid top_m=3,6,12 or --ready m-n.")
    task = Sweep(source=source, recipe=recipe, grid={}, seeds=seeds, changes=_changes(assignments, device))
    values = dict(ready_sweep(recipe or task.base.recipe, ready)) if ready else {}
    for name, listed in key_values(grid).items():
        values[name] = list(id_list([listed]) or [])
    _report(task.model_copy(update={"grid": values}), format)


def _changes(assignments: list[str] | None, device: str | None) -> dict[str, Value]:
    return {**key_values(assignments), **({"device": device} if device else {})}


def _report(task: "Compare | Sweep", format: Format | None) -> None:
    from ecf_core.experiments.study import own_path
    from ecf_core.experiments.tables import plan_table

    with progress_bar() as on_progress:

        def show(progress: Progress) -> None:
            # A log gets a line for each result, and not for each epoch.
            on_progress(progress if sys.stderr.isatty() else Progress(progress.stage.partition(":")[0]))

        study = task.measure(show)
    plan = task.plan
    table = plan_table(study, plan)
    for row in table[table["note"] != ""].itertuples():
        say(f"Note: {row.model}: {row.note}")
    say(f"{study.summary}. {study.test}")
    say(f"Saved in {own_path(study)}. See the charts with: ecf app")
    if format == "table":
        table = table.filter([*(plan.varied or ["model"]), "automatic", "seeds", *HEADLINE_FIGURES])
    print_table(table, format or "table")
