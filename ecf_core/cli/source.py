"""The flags that say where data comes from and how to read it."""

import inspect
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from ecf_core.cli.options import declare, flags_of
from ecf_core.data.named import DATASETS
from ecf_core.data.reading.options import ReadOptions, flag

if TYPE_CHECKING:
    from ecf_core.jobs.data_source import DataSource

# Where the command line cannot take the type that Python does.
_FLAG_TYPES: dict[str, Any] = {"event_weights": list[str], "tag_edits": str}


def _reading_options(**given: Any) -> dict[str, Any]:
    return {key.removeprefix("dataset_"): value for key, value in given.items() if value is not None}


def _reading_flag(field: str) -> inspect.Parameter:
    about = ReadOptions.model_fields[field]
    name = "dataset_name" if field == "name" else field  # --name is the run's
    kind: Any = _FLAG_TYPES.get(field, about.annotation)
    annotation = Annotated[kind | None, Option(flag(name), help=f"{about.description}.")]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


with_reading_options = flags_of(
    declare(_reading_options, list(map(_reading_flag, ReadOptions.model_fields))), "options"
)


@with_reading_options
def _source(
    options: dict[str, Any],
    dataset: Annotated[str | None, Argument(help=f"A named data set: {', '.join(DATASETS)}.")] = None,
    interactions: Annotated[Path | None, Option(metavar="FILE", help="Who liked or bought what.")] = None,
    items: Annotated[
        Path | None, Option(metavar="FILE", help="The items' titles and tags, if apart.")
    ] = None,
    folder: Annotated[Path | None, Option(metavar="DIR", help="Your copy of the named data set.")] = None,
    from_run: Annotated[str | None, Option(metavar="NAME", help="Use the data inside this run.")] = None,
) -> "DataSource":
    from ecf_core.jobs.data_source import DataSource

    return DataSource(
        dataset=dataset, interactions=interactions, items=items, folder=folder, run=from_run, options=options
    )


with_source = flags_of(_source, "source")
