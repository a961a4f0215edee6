"""`ecf recommend`, `ecf explain` and `ecf playlists`."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import (
    FormatOption,
    History,
    Length,
    RunName,
    User,
    check_one_subject,
    id_list,
    open_run,
    with_steering,
)
from ecf_core.cli.output import chosen, print_json, print_table, printable

if TYPE_CHECKING:
    from ecf_core.model.steering import Steering


@with_steering
def recommend(
    steering: "Steering",
    user: User = None,
    history: History = None,
    everyone: Annotated[bool, Option("--all", help="A list for every user.")] = False,
    no_reasons: Annotated[
        bool, Option("--no-reasons", help="Leave them out; --all is then far quicker.")
    ] = False,
    k: Length = 10,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """List the best unseen items, each with its reason."""
    check_one_subject(user, history, everyone)
    opened = open_run(run)
    if everyone:
        lists = opened.recommend_all(k, steering=steering, reasons=not no_reasons)
    else:
        lists = opened.recommend(user, k, history=id_list(history), steering=steering)
    print_table(lists.drop(columns=["reason"] * no_reasons, errors="ignore"), format)


@with_steering
def explain(
    steering: "Steering",
    item: Annotated[str, Option(metavar="ID", help="Any item, recommended or not.")],
    user: User = None,
    history: History = None,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Take one score apart into its paths."""
    explanation = open_run(run).explain(user, item, history=id_list(history), steering=steering)
    format = chosen(format, when_piped="json")
    if format == "json":
        print_json(explanation.to_dict())
        return
    if format == "table":
        print(printable(explanation.headline))
    print_table(explanation.paths, format)


@with_steering
def playlists(
    steering: "Steering",
    user: User = None,
    history: History = None,
    k: Length = 4,
    size: Annotated[int, Option(metavar="N", help="Items in each playlist.")] = 8,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Recommend whole clusters, as varied bundles of unseen items."""
    print_table(open_run(run).playlists(user, k, size, history=id_list(history), steering=steering), format)
