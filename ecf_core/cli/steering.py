"""The flags for a steering, and for the wording of reasons."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ecf_core.cli.options import flags_of, id_list, ids_from
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.model.steering import Steering

Texts = list[str] | None
TemplateOption = Annotated[
    Texts,
    Option(
        "--template",
        metavar="[KIND=]TEXT",
        help="Word the reasons your way, as in 'Because you bought {likes}'.",
    ),
]


def templates(texts: Texts) -> dict[str, str]:
    """By the kind of reason."""
    found = (re.fullmatch(r"(?:([a-z]+)=)?(.*)", text, re.DOTALL) for text in texts or [])
    return {match[1] or "taste": match[2] for match in found if match}


def _pairs(texts: Texts, value_of: Callable[[str], Any], advice: str) -> dict[Any, Any]:
    """Split at the last equals sign, as an id or a tag may have one."""
    try:
        split = [text.rsplit("=", 1) for text in texts or []]
        return {key.strip(): value_of(value) for key, value in split}
    except ValueError:
        raise EcfError(advice) from None


def _ends(text: str) -> tuple[float | None, float | None]:
    least, most = (float(end) if end.strip() else None for end in text.split(":"))
    return least, most


def _steering(
    steer: Annotated[Texts, Option(metavar="CLUSTER=FACTOR", help="Scale a cluster; 0 is off.")] = None,
    twins: Annotated[bool, Option("--twins", help="Scale the cluster's near-twins too.")] = False,
    drop: Annotated[Texts, Option(metavar="ID,ID", help="History items to ignore.")] = None,
    repeats: Annotated[bool, Option("--repeats", help="Let liked items back in.")] = False,
    require_tag: Annotated[Texts, Option(metavar="TAG", help="List only items with this tag.")] = None,
    any_tag: Annotated[Texts, Option(metavar="TAG", help="List only items with one of these tags.")] = None,
    exclude_tag: Annotated[Texts, Option(metavar="TAG", help="List no item with this tag.")] = None,
    allow: Annotated[Texts, Option(metavar="ID,ID", help="List only these items.")] = None,
    allow_file: Annotated[Path | None, Option(metavar="FILE", help="The same, an id on each line.")] = None,
    deny: Annotated[Texts, Option(metavar="ID,ID", help="Never list these items.")] = None,
    deny_file: Annotated[Path | None, Option(metavar="FILE", help="The same, an id on each line.")] = None,
    ranges: Annotated[
        Texts, Option("--range", metavar="COLUMN=LEAST:MOST", help="List only items within this range.")
    ] = None,
    boost_item: Annotated[Texts, Option(metavar="ID=FACTOR", help="Multiply an item's score.")] = None,
    boost_tag: Annotated[Texts, Option(metavar="TAG=FACTOR", help="Multiply a tag's items' scores.")] = None,
    cap: Annotated[
        Texts, Option(metavar="COLUMN=N", help="At most N from one cluster (cluster=N), author or brand.")
    ] = None,
) -> "Steering":
    from ecf_core.model.steering import Steering

    return Steering(
        clusters=_pairs(
            steer, float, "--steer takes a cluster's number and a factor, such as 12=0 or 12=2.5."
        ),
        twins=twins,
        drop=id_list(drop) or (),
        repeats=repeats,
        require_tags=require_tag or (),
        any_tags=any_tag or (),
        exclude_tags=exclude_tag or (),
        allow=ids_from("--allow", allow, allow_file, "item"),
        deny=ids_from("--deny", deny, deny_file, "item") or (),
        ranges=_pairs(ranges, _ends, "--range takes a column and its ends, such as price=5:20 or price=:20."),
        boost_items=_pairs(boost_item, float, "--boost-item takes an id and a factor, such as 42=1.5."),
        boost_tags=_pairs(boost_tag, float, "--boost-tag takes a tag and a factor, such as Comedy=1.5."),
        caps=_pairs(cap, int, "--cap takes cluster or a column, and a count, such as cluster=2 or brand=3."),
    )


with_steering = flags_of(_steering, "steering")
