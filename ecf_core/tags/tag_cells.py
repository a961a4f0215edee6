"""Add one tag to a cell, in the form in which the cell or its column is written."""

import json
import re
from typing import Any

from ecf_core.data.reading.tags import is_no_tag
from ecf_core.data.report import TagColumn
from ecf_core.spreadsheet import guarded

_WRITTEN_LIST = re.compile(r"\s*(c?[\[({])\s*(.*?)[\s,]*([\])}])\s*", re.DOTALL)


def is_blank(cell: Any) -> bool:
    return cell is None or (isinstance(cell, str) and is_no_tag(cell))


def with_tag(cell: Any, tag: str, column: TagColumn, example: Any) -> Any:
    """`example` is the cell of an item that has the tag. Parquet and JSON cells may be real lists."""
    if column.form == "flag":
        return example
    if isinstance(example, dict):
        return (cell or {}) | {tag: 1}
    if isinstance(example, list):
        return [*(cell or []), _like(example, tag)]
    if is_blank(cell) and not isinstance(example, str):
        return example
    text = "" if is_blank(cell) else str(cell)
    if column.form == "list" and (written := _in_written_list(text, tag, str(example))):
        return written
    mark = column.joiner.strip()
    escaped = tag.replace(mark, f"\\{mark}") if mark and column.form == "joined" else tag
    if not text:
        return guarded(escaped)  # at the start of a cell, a spreadsheet could take it for a formula
    return text + column.joiner * (not text.rstrip(" ").endswith(mark or column.joiner)) + escaped


def _like(members: list[Any], tag: str) -> Any:
    """A member for `tag`, of the same kind as these."""
    if isinstance(members[0], list):
        return [tag]
    if isinstance(members[0], dict):
        return next((member for member in members if member.get("name") == tag), {"name": tag})
    return tag if isinstance(members[0], str) else next(member for member in members if str(member) == tag)


def _in_written_list(text: str, tag: str, example: str) -> str | None:
    """As in ['a'], c("a"), {a}, [['a']], [{'name': 'a'}] and {'a': 12}."""
    own, other = _WRITTEN_LIST.fullmatch(text), _WRITTEN_LIST.fullmatch(example)
    if not (model := own if own and own[2] else other or own):
        return None
    opener, inside, closer = model.groups()
    quote = (re.search("[\"']", inside) or ['"' * (not inside)])[0]

    def quoted(name: str) -> str:
        return (
            repr(name)
            if quote == "'"
            else json.dumps(name, ensure_ascii=False)
            if quote or "," in name
            else name
        )

    member = quoted(tag)
    if inside.startswith("{"):
        member = f"{{{quoted('name')}: {member}}}"
    elif inside.startswith("["):
        member = f"[{member}]"
    elif opener == "{" and re.search("[\"']\\s*:", inside):
        member += ": 1"
    before = own[2] if own else text and quoted(text.strip('"'))
    gap = "," if "," in inside and ", " not in inside else ", "
    return opener + gap.join(filter(None, [before, member])) + closer
