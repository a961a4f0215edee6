"""`ecf clusters`, `ecf names`, `ecf trends` and `ecf report`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from ecf_core.cli.options import FormatOption, Length, RunName, open_run
from ecf_core.cli.output import chosen, print_table, say
from ecf_core.errors import EcfError

_READABLE = ["cluster", "name", "why", "tags", "members", "niches", "audience", "share_of_likes"]


def clusters(
    search: Annotated[str, Option(metavar="TEXT", help="A tag, a name or a title; best match first.")] = "",
    tree: Annotated[int | None, Option(metavar="N", help="Only this tree's clusters.")] = None,
    distinct: Annotated[bool, Option("--distinct", help="One cluster for each group of near-twins.")] = False,
    broad: Annotated[bool, Option("--broad", help="List the broad tastes instead.")] = False,
    broad_taste: Annotated[int | None, Option(metavar="N", help="Only this broad taste's niches.")] = None,
    cluster: Annotated[int | None, Option(metavar="N", help="List this cluster's members instead.")] = None,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """List the taste clusters, largest audience first."""
    from ecf_core.model.browse import overview

    if broad and (search or distinct or (tree, broad_taste, cluster) != (None, None, None)):
        raise EcfError("--broad lists every broad taste. Leave it out to search or narrow the clusters.")
    opened = open_run(run)
    if cluster is not None:
        print_table(opened.members(cluster), format)
        return
    table = (
        opened.broad_tastes() if broad else overview(opened.model, search, tree, not distinct, broad_taste)
    )
    if chosen(format) == "table":
        labels = zip(table["tags"], table["shares"], strict=True)
        table["tags"] = [list(map("{} {:.0%}".format, *label)) for label in labels]
        table = table.filter(["broad_taste"] * broad + _READABLE)
    print_table(table, format)


def names(
    out: Annotated[
        Path | None, Option("--out", "--export", metavar="FILE", help="Write them as CSV.")
    ] = None,
    edited: Annotated[Path | None, Option("--import", metavar="FILE", help="Take this file's names.")] = None,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Export the clusters' names for a spreadsheet, or import them."""
    from ecf_core.model.name_sheet import names_table

    opened = open_run(run)
    if edited:
        say(f"Names changed: {opened.import_names(edited):,}.")
    if out:
        opened.export_names(out)
        say(f"Wrote {out}. Edit its name column, then bring it back with --import.")
    if not (edited or out):
        print_table(names_table(opened.model), format)


def trends(
    broad: Annotated[bool, Option("--broad", help="Of broad tastes, in place of clusters.")] = False,
    over_time: Annotated[bool, Option("--over-time", help="The share of likes in each period.")] = False,
    cluster: Annotated[
        int | None, Option(metavar="N", help="The items behind this one's change, or its --over-time.")
    ] = None,
    changes: Annotated[bool, Option("--changes", help="What the update that made this run changed.")] = False,
    k: Length = 10,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """List the tastes that are rising and falling."""
    from ecf_core.model.timeline import timeline_of
    from ecf_core.model.trends import percent

    opened = open_run(run)
    if changes:
        table = opened.changes()
        assert opened.last_update
        say(opened.last_update.summary)
    elif over_time:
        table = opened.share_over_time(cluster, broad)
    else:
        table = opened.trends(broad) if cluster is None else opened.items_behind(cluster, k, broad)
        say(f"Shares of likes: {timeline_of(opened.model).description}.")
    if chosen(format) == "table" and not changes:
        shares = table.columns.intersection(["earlier", "recent", "change", "share"])
        table[shares] = table[shares].map(percent)
    print_table(table, format)


def report(
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write it.")], run: RunName = None
) -> None:
    """Write one HTML file to share: it opens offline, and holds no user's id or history."""
    open_run(run).report(out)
    say(f"Wrote {out}.")
