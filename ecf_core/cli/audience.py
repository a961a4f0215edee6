"""`ecf audience` and `ecf profile`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from ecf_core.cli.options import History, Length, RunName, User, check_subject, id_list, ids_from, open_run
from ecf_core.cli.output import say
from ecf_core.cli.results import Results, with_results
from ecf_core.errors import EcfError


@with_results
def audience(
    results: Results,
    cluster: Annotated[int | None, Option(metavar="N", help="The users most drawn to this cluster.")] = None,
    tag: Annotated[
        str | None, Option("--tag", metavar="TAG", help="The users most drawn to this tag.")
    ] = None,
    item: Annotated[str | None, Option(metavar="ID", help="The likeliest new fans of this item.")] = None,
    like: Annotated[
        list[str] | None, Option(metavar="ID,ID", help="The users most like these seed users.")
    ] = None,
    like_file: Annotated[Path | None, Option(metavar="FILE", help="The same, an id on each line.")] = None,
    apart: Annotated[bool, Option("--apart", help="With --like: what sets the seeds apart.")] = False,
    k: Length = 10,
    whole: Annotated[bool, Option("--all", help="The whole audience, in place of -k.")] = False,
    no_reasons: Annotated[bool, Option("--no-reasons", help="Leave them out, which is far quicker.")] = False,
    run: RunName = None,
) -> None:
    """Rank users for a cluster, a tag or an item, or find look-alikes."""
    seeds, most = ids_from("--like", like, like_file, "user"), None if whole else k
    if [cluster, tag, item, seeds].count(None) != 3 or (apart and seeds is None):
        raise EcfError("Give one of --cluster, --tag, --item and --like; --apart goes with --like.")
    opened = open_run(run)
    if seeds is None:
        users = opened.audience(cluster=cluster, tag=tag, item=item, k=most, reasons=not no_reasons)
    else:
        users, clusters = opened.look_alikes(seeds, most, reasons=not (no_reasons or apart))
        if apart:
            results.give(clusters)
            return
    results.give(users)
    if len(users) < users.attrs["total"]:
        say(f"These are the first {len(users):,} of {users.attrs['total']:,} users. --all lists them all.")


@with_results
def profile(
    results: Results,
    user: User = None,
    history: History = None,
    everyone: Annotated[bool, Option("--all", help="Every user, as a row of features.")] = False,
    by: Annotated[Literal["tags", "clusters"], Option(help="What the weights are for.")] = "tags",
    run: RunName = None,
) -> None:
    """Show someone's tastes as weighted tags or clusters."""
    check_subject(user, history, everyone)
    opened = open_run(run)
    if everyone:
        replace(results, format=results.format or "csv").give(opened.profiles(by))
    else:
        results.give(getattr(opened.profile(user, history=id_list(history)), by))
