"""Flags that several commands share."""

import csv
import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ecf_core.cli.output import Format
from ecf_core.data.named import DATASETS
from ecf_core.data.reading.options import ReadOptions, flag
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.jobs.tasks import Source
    from ecf_core.model.steering import Steering
    from ecf_core.run import Run

Command = Callable[..., Any]
RunName = Annotated[
    str | None, Option("--run", metavar="NAME", help="A run's name or folder (default: the newest).")
]
FormatOption = Annotated[Format | None, Option("--format", help="Default: a table in a terminal, else data.")]
User = Annotated[str | None, Option(metavar="ID", help="A user of the run.")]
History = Annotated[list[str] | None, Option(metavar="ID,ID", help="Items liked, in place of a user.")]
Length = Annotated[int, Option("-k", metavar="N", help="How many to list.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; repeat for more.")
]


def open_run(name: str | None) -> "Run":
    from ecf_core.run import load
    from ecf_core.store.artifacts import find_run

    return load(name if name and Path(name).name != name else find_run(name))


def check_one_subject(user: str | None, history: list[str] | None, everyone: bool) -> None:
    if (user is not None) + (history is not None) + everyone != 1:
        raise EcfError("Give one of --user, --history and --all.")


def id_list(texts: list[str] | None) -> list[str] | None:
    """Comma-separated, and repeats of the flag add up. An id with a comma in it goes in double quotes."""
    if texts is None:
        return None
    rows = csv.reader("\n".join(texts).splitlines(), skipinitialspace=True)
    return [item for row in rows for item in row if item]


def key_values(assignments: list[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in assignments or []]
    if bare := [key for key, sign, _ in pairs if not sign]:
        raise EcfError(f"Expected KEY=VALUE, not {bare[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def flags_of(build: Callable[..., Any], name: str) -> Callable[[Command], Command]:
    """Gives a command the flags of `build` in place of its parameter `name`, which gets the result."""
    flags = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in flags})
            return command(**values, **{name: built})

        own = [
            parameter
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != name
        ]
        return _declare(with_flags, [*own, *flags.values()])

    return decorate


def _declare(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    function.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def _reading_options(**given: Any) -> dict[str, Any]:
    return {key.removeprefix("dataset_"): value for key, value in given.items() if value is not None}


def _reading_flag(field: str) -> inspect.Parameter:
    about = ReadOptions.model_fields[field]
    name = "dataset_name" if field == "name" else field  # --name is the run's
    kind: Any = about.annotation
    annotation = Annotated[kind | None, Option(flag(name), help=f"{about.description}.")]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@flags_of(_declare(_reading_options, [_reading_flag(field) for field in ReadOptions.model_fields]), "options")
def _source(
    options: dict[str, Any],
    dataset: Annotated[str | None, Argument(help=f"A named data set: {', '.join(DATASETS)}.")] = None,
    interactions: Annotated[Path | None, Option(metavar="FILE", help="Who liked what.")] = None,
    items: Annotated[Path | None, Option(metavar="FILE", help="The items' titles and tags.")] = None,
    folder: Annotated[Path | None, Option(metavar="DIR", help="Your copy of the named data set.")] = None,
    from_run: Annotated[str | None, Option(metavar="NAME", help="Use the data inside this run.")] = None,
) -> "Source":
    from ecf_core.jobs.tasks import Source

    return Source(
        dataset=dataset, interactions=interactions, items=items, folder=folder, run=from_run, options=options
    )


def _steering(
    steer: Annotated[
        list[str] | None, Option(metavar="CLUSTER=FACTOR", help="Scale a cluster; 0 is off.")
    ] = None,
    twins: Annotated[bool, Option("--twins", help="Scale the cluster's near-twins too.")] = False,
    drop: Annotated[list[str] | None, Option(metavar="ID,ID", help="History items to ignore.")] = None,
    require_tag: Annotated[
        list[str] | None, Option(metavar="TAG", help="List only items with this tag.")
    ] = None,
    exclude_tag: Annotated[
        list[str] | None, Option(metavar="TAG", help="List no item with this tag.")
    ] = None,
    allow: Annotated[list[str] | None, Option(metavar="ID,ID", help="List only these items.")] = None,
    deny: Annotated[list[str] | None, Option(metavar="ID,ID", help="Never list these items.")] = None,
) -> "Steering":
    from ecf_core.model.steering import Steering

    assignments = key_values(steer)
    try:
        factors = {int(cluster): float(factor) for cluster, factor in assignments.items()}
    except ValueError:
        raise EcfError("--steer takes a cluster's number and a factor, such as 12=0 or 12=2.5.") from None
    return Steering(
        clusters=factors,
        twins=twins,
        drop=id_list(drop) or (),
        require_tags=require_tag or (),
        exclude_tags=exclude_tag or (),
        allow=id_list(allow),
        deny=id_list(deny) or (),
    )


with_source = flags_of(_source, "source")
with_steering = flags_of(_steering, "steering")
