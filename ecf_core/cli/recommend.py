"""`ecf recommend`, `ecf similar`, `ecf explain` and `ecf playlists`."""

import warnings
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import (
    FormatOption,
    History,
    Length,
    RunName,
    User,
    check_subject,
    id_list,
    open_run,
)
from ecf_core.cli.output import chosen, print_json, print_table, printable
from ecf_core.cli.results import Results, with_results
from ecf_core.cli.steering import TemplateOption, templates, with_steering
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    import pandas as pd

    from ecf_core.model.steering import Steering

NoReasons = Annotated[bool, Option("--no-reasons", help="Leave them out; --all is then far quicker.")]
SHOWN_LIKES = 5


@with_results
@with_steering
def recommend(
    steering: "Steering",
    results: Results,
    user: User = None,
    history: History = None,
    everyone: Annotated[bool, Option("--all", help="A list for every user.")] = False,
    no_reasons: NoReasons = False,
    template: TemplateOption = None,
    k: Length = 10,
    run: RunName = None,
) -> None:
    """List the best unseen items, each with its reason."""
    check_subject(user, history, everyone)
    opened, wording = open_run(run), templates(template)
    if everyone:
        lists = opened.recommend_all(k, steering=steering, reasons=not no_reasons, template=wording)
    else:
        lists = opened.recommend(user, k, history=id_list(history), steering=steering, template=wording)
    _give_lists(results, lists, no_reasons)


@with_results
@with_steering
def similar(
    steering: "Steering",
    results: Results,
    item: Annotated[str | None, Option(metavar="ID", help="An item of the run.")] = None,
    every: Annotated[bool, Option("--all", help="A list for every item.")] = False,
    no_reasons: NoReasons = False,
    template: TemplateOption = None,
    k: Length = 10,
    run: RunName = None,
) -> None:
    """List what an item's fans also like, for its product page."""
    if (item is not None) == every:
        raise EcfError("Give one of --item and --all.")
    opened, wording = open_run(run), templates(template)
    if item is None:
        lists = opened.similar_all(k, steering=steering, reasons=not no_reasons, template=wording)
    else:
        lists = opened.similar_items(item, k, steering=steering, template=wording)
    _give_lists(results, lists, no_reasons)


def _give_lists(results: Results, lists: "pd.DataFrame", no_reasons: bool) -> None:
    when_drawn = [lists.columns[0], "rank", "item", "title", "score", "reason"]
    results.give(lists.loc[:, :"score"] if no_reasons else lists, when_drawn)


@with_steering
def explain(
    steering: "Steering",
    item: Annotated[str, Option(metavar="ID", help="Any item, recommended or not.")],
    user: User = None,
    history: History = None,
    template: TemplateOption = None,
    k: Annotated[int, Option("-k", metavar="N", help="The length of the list that it is in, or not.")] = 10,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Take one score apart into its paths, and find the likes that it depends on."""
    from ecf_core.model.sentences import listed

    opened, ids, format = open_run(run), id_list(history), chosen(format, when_piped="json")
    why = opened.explain(user, item, history=ids, steering=steering, k=k, template=templates(template))
    if format == "csv":
        print_table(why.paths, format)
        return
    with warnings.catch_warnings(action="ignore"):  # unknown ids have just been named
        fewest = opened.fewest_likes(user, item, history=ids, steering=steering, k=k)
    if format == "json":
        print_json(why.to_dict() | {"fewest_likes": fewest.to_dict("records")})
        return
    print(printable(why.headline))
    shown = why.printed(likes=SHOWN_LIKES)
    for table in (shown.paths, shown.likes):
        if len(table):
            print()
            print_table(table, format)
    if len(fewest):
        likes = listed([f"“{row.title}” [{row.item}]" for row in fewest.itertuples()])
        print("\n" + printable(f"It leaves the top {k:,} without {likes}."))


@with_results
@with_steering
def playlists(
    steering: "Steering",
    results: Results,
    user: User = None,
    history: History = None,
    k: Length = 4,
    size: Annotated[int, Option(metavar="N", help="Items in each playlist.")] = 8,
    run: RunName = None,
) -> None:
    """Recommend whole clusters, as varied bundles of unseen items."""
    results.give(open_run(run).playlists(user, k, size, history=id_list(history), steering=steering))
