"""`ecf tags`."""

import sys
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import FormatOption, RunName, open_run
from ecf_core.cli.output import Format, print_table, progress_bar, say
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.tags.decisions import TagDecisions


def tags(
    item: Annotated[str | None, Option(metavar="ID", help="Suggestions for this item.")] = None,
    everything: Annotated[bool, Option("--all", help="Suggestions for every item.")] = False,
    tag: Annotated[str | None, Option("--tag", metavar="TAG", help="Only suggestions of this tag.")] = None,
    min_confidence: Annotated[float, Option(metavar="P", min=0, max=1, help="Leave out less sure ones.")] = 0,
    accept: Annotated[bool, Option("--accept", help="Accept the suggestions that are listed.")] = False,
    reject: Annotated[bool, Option("--reject", help="Reject the suggestions that are listed.")] = False,
    undo: Annotated[bool, Option("--undo", help="Take back the last accept or reject.")] = False,
    redo: Annotated[bool, Option("--redo", help="Restore what --undo took back.")] = False,
    unapplied: Annotated[
        bool, Option("--unapplied", help="List earlier decisions that do not apply to this run.")
    ] = False,
    adopt: Annotated[
        str | None, Option(metavar="CATALOGUE", help="Apply that catalogue's unapplied decisions by item id.")
    ] = None,
    corrected: Annotated[
        bool, Option("--corrected", help="Print the items file with the accepted tags.")
    ] = False,
    trial: Annotated[bool, Option("--trial", help="Print the precision on hidden known tags.")] = False,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Suggest the tags that items lack, and record your decisions."""
    listing = item is not None or everything
    if sum([item is not None, everything, undo, redo, unapplied, adopt is not None, corrected, trial]) != 1:
        raise EcfError(
            "Give one of --item, --all, --undo, --redo, --unapplied, --adopt, --corrected and --trial."
        )
    if (accept or reject) and (accept == reject or not listing or not (tag or min_confidence)):
        raise EcfError("Give --accept or --reject with --item or --all, and with --tag or --min-confidence.")
    opened = open_run(run)
    decisions = opened.tag_decisions
    if undo or redo:
        _take_back(decisions, undo)
    elif adopt is not None:
        say(f"Decisions applied: {decisions.adopt(adopt):,}. Take that back with: ecf tags --undo")
    elif unapplied:
        print_table(decisions.unapplied(), format)
    elif corrected:
        _print_corrected(decisions, format)
    else:
        if item is not None:
            opened.data.item_number(item)  # a mistyped id should not wait for the suggestions
        with progress_bar() as on_progress:
            suggestions = opened.suggest_tags(on_progress)
        table = (
            suggestions.trial if trial else opened.missing_tags(item, tag=tag, min_confidence=min_confidence)
        )
        if accept or reject:
            (decisions.accept if accept else decisions.reject)(table)
            advice = " Take that back with: ecf tags --undo" * (len(table) > 0)
            say(f"{'Accepted' if accept else 'Rejected'}: {len(table):,}.{advice}")
        print_table(table, format)


def _take_back(decisions: "TagDecisions", undo: bool) -> None:
    """Another editor may act between the look and the change, in which case it looks again."""
    while action := (decisions.review().to_undo if undo else decisions.review().to_redo):
        if undo and decisions.undo(action.number):
            return say(
                f"Decisions taken back: {action.count:,} ({action.words}). To restore them: ecf tags --redo"
            )
        if not undo and decisions.redo(action.number):
            return say(f"Decisions restored: {action.count:,} ({action.words}).")
    return say(f"There is nothing to {'undo' if undo else 'redo'}.")


def _print_corrected(decisions: "TagDecisions", format: Format | None) -> None:
    from ecf_core.tags.corrected_file import corrected_remarks

    remarks = decisions.review().remarks()
    if format or sys.stdout.isatty():  # the file may be a workbook, or hold characters that a terminal obeys
        print_table(decisions.corrected_items(), format or "csv")
    else:
        sys.stdout.buffer.write(decisions.corrected_file().content)
        remarks += corrected_remarks(decisions.applied())
    for remark in remarks:
        say(f"Note: {remark}")
