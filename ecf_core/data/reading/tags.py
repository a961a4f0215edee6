"""Tags in their usual forms: joined in a cell, a written list, a row for each, or a 0/1 column for each."""

import json
import re
import unicodedata
from collections import Counter

import numpy as np
import pandas as pd

from ecf_core.data.reading import limits
from ecf_core.data.reading.options import NO_COLUMN, ReadOptions
from ecf_core.data.reading.table import SPREADSHEET_ERRORS, Table, listed
from ecf_core.data.reading.values import to_numbers
from ecf_core.errors import EcfError

_NO_TAG = {"", "(no genres listed)", *map(str.casefold, SPREADSHEET_ERRORS)}
_WRITTEN_LIST = re.compile(r"\[[^\[\]|]*\]|\{[^{}|]*\}|\[\s*[\"'{].*\]|\(\s*[\"'].*\)", re.DOTALL)
# The name of a record is its tag: [{'id': 18, 'name': 'Drama'}].
_QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""
_RECORD_NAME = re.compile(rf"""["']name["']:\s*(?:{_QUOTED})""")
_MEMBER = re.compile(rf"{_QUOTED}|([^,\s][^,]*)")


def tags_in_column(table: Table, column: str, options: ReadOptions) -> tuple[pd.DataFrame, str | None]:
    """A (row, tag) pair for every tag in a column, and what would join one more on to a cell."""
    cells, codes = table.distinct(column)
    joined = [cell for cell in cells.tolist() if not _WRITTEN_LIST.fullmatch(cell)]
    separator = options.tag_separator or _separator(joined, f"{column!r} in {table.name}")
    if separator != NO_COLUMN:
        table.notes.append(f"The tags under {column!r} are split at {separator!r}.")
    elif any(joined):
        table.notes.append(f"Each cell under {column!r} is one tag. To split them, pass --tag-separator.")
    tags = pd.Series([_split(cell, separator) for cell in cells.tolist()], dtype=object)
    pairs = tags.take(codes).reset_index(drop=True).explode().dropna()
    joiner = _joiner(joined, separator) if len(joined) == len(cells) else None
    return pd.DataFrame({"row": pairs.index, "tag": pairs.to_numpy()}), joiner


def tags_in_flags(table: Table, candidates: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """A (row, tag) pair for every 1 in the columns that hold only 0 and 1, and those columns."""
    marked = {}
    for column in candidates:
        texts, codes = table.distinct(column)
        numbers = np.where(texts == "", 0, to_numbers(texts))
        if np.isin(numbers, (0, 1)).all():
            marked[column] = np.flatnonzero(numbers[codes])
    if len(marked) < 2:  # a lone 0/1 column is more likely something like "in stock"
        marked = {}
    else:
        table.notes.append(f"The tags are the 0/1 columns of {table.name}: {listed(marked)}.")
    pairs = [(row, column) for column, rows in marked.items() for row in rows.tolist()]
    return pd.DataFrame(pairs, columns=["row", "tag"]).astype({"row": int}), list(marked)


def unify_spellings(tags: pd.Series) -> pd.Series:
    """Tags that differ only in case take their commonest spelling, or the first in sorted order."""
    uses = Counter(tags.tolist())
    winners: dict[str, str] = {}
    for tag in sorted(uses, key=lambda tag: (-uses[tag], tag)):
        winners.setdefault(tag.casefold(), tag)
    limits.check(len(winners), limits.TAGS, "The items have", "different tags", "Check --tags-column.")
    return tags.map({tag: winners[tag.casefold()] for tag in uses})


def _separator(cells: list[str], where: str) -> str:
    """One separator serves a whole column, so that "Food, Drink" stays whole beside "Toys|Games"."""
    found = [mark for mark in "|;,\n" if any(mark in cell for cell in cells)]
    if found[:2] == [";", ","]:
        raise EcfError(f"{where} has both ';' and ','. Say which stands between tags with --tag-separator.")
    return found[0] if found else NO_COLUMN


def _joiner(cells: list[str], separator: str) -> str:
    if separator == NO_COLUMN:
        return "|"
    text = "".join(cells)
    return separator + " " * (2 * text.count(f"{separator} ") > text.count(separator))


def _split(cell: str, separator: str) -> list[str]:
    if _WRITTEN_LIST.fullmatch(cell):
        inside = cell[1:-1].strip()
        members = (_RECORD_NAME if inside.startswith("{") else _MEMBER).findall(inside)
        parts = [_unescape("".join(groups)) for groups in members]
    else:
        parts = [cell] if separator == NO_COLUMN else cell.split(separator)
    tags = (unicodedata.normalize("NFC", part.replace("\xa0", " ").strip()) for part in parts)
    return [tag for tag in tags if tag.casefold() not in _NO_TAG]


def _unescape(member: str) -> str:
    if "\\" not in member:
        return member
    try:
        return str(json.loads('"' + member.replace("\\'", "'") + '"').encode(errors="replace"), "utf-8")
    except ValueError:
        return member
