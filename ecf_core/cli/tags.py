"""`ecf tags`."""

from typing import Annotated

from typer import Option

from ecf_core.cli.options import FormatOption, RunName, open_run
from ecf_core.cli.output import print_table, progress_bar, say
from ecf_core.errors import EcfError


def tags(
    item: Annotated[str | None, Option(metavar="ID", help="Suggestions for this item.")] = None,
    everything: Annotated[bool, Option("--all", help="Suggestions for every item.")] = False,
    tag: Annotated[str | None, Option("--tag", metavar="TAG", help="Only suggestions of this tag.")] = None,
    min_confidence: Annotated[float, Option(metavar="P", min=0, max=1, help="Leave out less sure ones.")] = 0,
    accept: Annotated[bool, Option("--accept", help="Accept the suggestions that are listed.")] = False,
    reject: Annotated[bool, Option("--reject", help="Reject the suggestions that are listed.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the last accept or reject.")] = False,
    corrected: Annotated[
        bool, Option("--corrected", help="Print the items with their accepted tags.")
    ] = False,
    trial: Annotated[bool, Option("--trial", help="Print the precision on hidden known tags.")] = False,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Suggest the tags that items lack, and record your decisions."""
    listing = item is not None or everything
    if (item is not None) + everything + undo + corrected + trial != 1:
        raise EcfError("Give one of --item, --all, --undo, --corrected and --trial.")
    if (accept or reject) and (accept == reject or not listing or not (tag or min_confidence)):
        raise EcfError("Give --accept or --reject with --item or --all, and with --tag or --min-confidence.")
    opened = open_run(run)
    decisions = opened.tag_decisions
    if undo:
        say(f"Decisions taken back: {decisions.undo():,}.")
        return
    if corrected:
        print_table(decisions.corrected_items(), format or "csv")
        return
    if item is not None:
        opened.data.item_number(item)  # a mistyped id should not wait for the fit
    with progress_bar() as on_progress:
        suggestions = opened.suggest_tags(on_progress)
    table = suggestions.trial if trial else opened.missing_tags(item, tag=tag, min_confidence=min_confidence)
    if accept or reject:
        (decisions.accept if accept else decisions.reject)(table)
        say(f"{'Accepted' if accept else 'Rejected'}: {len(table):,}. Take that back with: ecf tags --undo")
    print_table(table, format)
