"""`ecf audience` and `ecf profile`."""

from typing import Annotated, Literal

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
)
from ecf_core.cli.output import print_table
from ecf_core.errors import EcfError


def audience(
    cluster: Annotated[int | None, Option(metavar="N", help="The users most drawn to this cluster.")] = None,
    tag: Annotated[
        str | None, Option("--tag", metavar="TAG", help="The users most drawn to this tag.")
    ] = None,
    item: Annotated[str | None, Option(metavar="ID", help="The likeliest new fans of this item.")] = None,
    like: Annotated[
        list[str] | None, Option(metavar="ID,ID", help="The users most like these seed users.")
    ] = None,
    apart: Annotated[bool, Option("--apart", help="With --like: what sets the seeds apart.")] = False,
    k: Length = 10,
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Rank users for a cluster, a tag or an item, or find look-alikes."""
    if [cluster, tag, item, like].count(None) != 3 or (apart and like is None):
        raise EcfError("Give one of --cluster, --tag, --item and --like; --apart goes with --like.")
    opened = open_run(run)
    if like is None:
        print_table(opened.audience(cluster=cluster, tag=tag, item=item, k=k), format)
    else:
        found = opened.look_alikes(id_list(like) or [], k)
        print_table(found.clusters if apart else found.users, format)


def profile(
    user: User = None,
    history: History = None,
    everyone: Annotated[bool, Option("--all", help="Every user, as a row of features.")] = False,
    by: Annotated[Literal["tags", "clusters"], Option(help="What the weights are for.")] = "tags",
    run: RunName = None,
    format: FormatOption = None,
) -> None:
    """Show someone's tastes as weighted tags or clusters."""
    check_one_subject(user, history, everyone)
    opened = open_run(run)
    if everyone:
        print_table(opened.profiles(by), format or "csv")
    else:
        print_table(getattr(opened.profile(user, history=id_list(history)), by), format)
