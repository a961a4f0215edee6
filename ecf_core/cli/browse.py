"""`ecf clusters` and `ecf runs`."""

from typing import Annotated

from typer import Option

from ecf_core.cli.options import FormatOption, RunName, open_run
from ecf_core.cli.output import chosen, print_table, say


def clusters(
    search: Annotated[str, Option(metavar="TEXT", help="Part of a tag, a name or a member's title.")] = "",
    tree: Annotated[int | None, Option(metavar="N", help="Only this tree's clusters.")] = None,
    distinct: Annotated[bool, Option("--distinct", help="One cluster for each group of near-twins.")] = False,
    cluster: Annotated[int | None, Option(metavar="N", help="List this cluster's members instead.")] = None,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """List the taste clusters, largest audience first."""
    opened = open_run(run)
    if cluster is not None:
        print_table(opened.members(cluster), format)
        return
    table = opened.clusters(search, tree, twins=not distinct)
    if chosen(format) == "table":
        table = table[["cluster", "name", "tags", "members", "audience"]]
    print_table(table, format)


def runs(format: FormatOption = None) -> None:
    """List the saved runs, newest first."""
    from ecf_core.store.artifacts import shelf

    saved = shelf()
    for fault in saved.faults.values():
        say(f"Note: {fault}")
    if not saved.runs:
        say("There are no runs yet. Start with: ecf train demo")
    print_table(saved.table(), format)
