"""`ecf update`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from ecf_core.cli.options import FormatOption, RunName, id_list
from ecf_core.cli.source import with_reading_options
from ecf_core.cli.train import Device, NewName, Overwrite, make_run


@with_reading_options
def update(
    options: dict[str, Any],
    run: RunName = None,
    interactions: Annotated[
        Path | None, Option(metavar="FILE", help="The new rows, or the whole export again.")
    ] = None,
    items: Annotated[Path | None, Option(metavar="FILE", help="A newer items file.")] = None,
    forget: Annotated[
        list[str] | None, Option(metavar="ID,ID", help="Users or items to leave out of the new run.")
    ] = None,
    forget_users: Annotated[list[str] | None, Option(metavar="ID,ID", help="For ids that are both.")] = None,
    forget_items: Annotated[list[str] | None, Option(metavar="ID,ID", help="For ids that are both.")] = None,
    name: NewName = None,
    overwrite: Overwrite = False,
    device: Device = None,
    format: FormatOption = None,
) -> None:
    """Make a new run from a run and new data. Clusters keep their numbers and names."""
    from ecf_core.jobs.training import Update
    from ecf_core.store.artifacts import find_run

    task = Update(
        run=run or find_run(None).name,
        interactions=interactions,
        items=items,
        forget=id_list(forget) or [],
        forget_users=id_list(forget_users) or [],
        forget_items=id_list(forget_items) or [],
        options=options,
        name=name,
        overwrite=overwrite,
        device=device or "auto",
    )
    make_run(task, format)
