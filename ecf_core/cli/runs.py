"""`ecf runs`, `ecf rename` and `ecf delete`."""

import sys
from typing import Annotated

import typer
from typer import Argument, Option

from ecf_core.cli.options import FormatOption
from ecf_core.cli.output import print_table, say
from ecf_core.errors import EcfError

Name = Annotated[str, Argument(help="A saved run's name.")]


def runs(format: FormatOption = None) -> None:
    """List the saved runs, newest first."""
    from ecf_core.store.artifacts import saved_runs

    saved = saved_runs()
    for fault in saved.faults.values():
        say(f"Note: {fault}")
    if not (saved.runs or saved.faults):
        say("There are no runs yet. Start with: ecf train demo")
    print_table(saved.table(), format)


def rename(run: Name, new_name: Annotated[str, Argument(help="What to call it.")]) -> None:
    """Give a saved run another name."""
    from ecf_core.store.artifacts import rename_run

    rename_run(run, new_name)
    say(f"Run {run!r} is now {new_name!r}.")


def delete(run: Name, yes: Annotated[bool, Option("--yes", help="Do not ask.")] = False) -> None:
    """Delete a saved run, with its cluster names. Tag decisions stay."""
    from ecf_core.store.artifacts import delete_run, deletion_warning

    say(deletion_warning(run))
    if not (yes or (sys.stdin.isatty() and typer.confirm("Delete it?", err=True))):
        raise EcfError("Nothing was deleted. To delete it without being asked, pass --yes.")
    delete_run(run)
    say(f"Deleted run {run!r}.")
