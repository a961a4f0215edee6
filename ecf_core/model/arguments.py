"""The lengths and the lists of ids that a question comes with, as people give them."""

import csv
import warnings
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from pathlib import Path
from typing import Any

import pandas as pd

from ecf_core.data.dataset import Id, id_text
from ecf_core.errors import EcfError

NAMED_UNKNOWN = 10
SEPARATORS = ",;\t"
TYPED_FILES = (".parquet", ".xlsx", ".xls", ".ods")


class UnknownIdsWarning(UserWarning):
    """A list named items or users that the run does not have; the rest of it was used."""


def check_length(k: Any, name: str = "k") -> int:
    """As an integer, since a number that has been through pandas or JSON may be 3.0."""
    if isinstance(k, bool) or not isinstance(k, Real) or k % 1 != 0 or k < 1:
        raise EcfError(f"{name} must be a whole number of at least 1, not {k!r}.")
    return int(k)  # type: ignore[call-overload]


def several(values: Id | Iterable[Id] | Path, kind: str = "item") -> tuple[str, ...]:
    """As text. A lone id or tag is one value, never a row of letters. Only a `Path` is read as a file."""
    if isinstance(values, Path):
        return read_ids(values, kind)
    if isinstance(values, pd.DataFrame | Mapping):
        raise EcfError("Give a list or one column of ids, not a whole table.")
    if isinstance(values, str) or not isinstance(values, Iterable):
        return (id_text(values),)
    return tuple(map(id_text, values))


def split_ids(text: str) -> list[str]:
    """Ids on lines, or between commas. An id with a comma in it goes in double quotes."""
    return [cell for row in _rows(text, ",") for cell in row if cell]


def read_ids(path: Path, kind: str) -> tuple[str, ...]:
    """A text file with an id on each line, or a table with a column of them headed `kind` or "id"."""
    path, is_text = path.expanduser(), path.suffix.lower() not in TYPED_FILES
    rows = _text_rows(path) if is_text else _typed_rows(path, kind)
    headings = ["".join(filter(str.isalpha, cell.lower())) for row in rows[:1] for cell in row]
    if named := [headings.index(name) for name in (kind, f"{kind}id", "id") if name in headings]:
        return tuple(cell for row in rows[1:] for cell in row[named[0] : named[0] + 1] if cell)
    if not is_text or (len(rows) > 1 and any(any(row[1:]) for row in rows)):
        raise EcfError(f"It is not clear which column of {path.name} has the ids. Head it {kind!r}.")
    return tuple(cell for row in rows for cell in row if cell)


def _text_rows(path: Path) -> list[list[str]]:
    try:
        raw = path.read_bytes()
        text = raw.decode("utf-16" if raw[:2] == b"\xff\xfe" else "utf-8-sig")
    except OSError as error:
        raise EcfError(f"Cannot read {str(path)!r}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise EcfError(f"{path.name} is not UTF-8 text. Save it with one id on each line.") from None
    first_line = text.lstrip().partition("\n")[0]
    return [row for row in _rows(text, max(SEPARATORS, key=first_line.count)) if any(row)]


def _typed_rows(path: Path, kind: str) -> list[list[str]]:
    from ecf_core.data.reading.sources import read_texts

    table = read_texts(path, f"{kind}s", [kind])
    return [list(table.columns), *table.fillna("").to_numpy().tolist()]


def _rows(text: str, separator: str) -> list[list[str]]:
    try:
        rows = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True, strict=True)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise EcfError(f"Cannot read the list of ids: {error}.") from None


def named(ids: Sequence[str]) -> str:
    """The first few, and how many more."""
    more = len(ids) - NAMED_UNKNOWN
    return ", ".join(map(repr, ids[:NAMED_UNKNOWN])) + (f" and {more:,} more" if more > 0 else "")


def report_unknown(unknown: Sequence[str], given: Sequence[str], kind: str, role: str) -> None:
    """Lists come from a live shop, so a new id is no error. A list of nothing else is the wrong list."""
    if unknown and set(unknown) == set(given):
        raise EcfError(f"The run has none of the {kind}s in {role}: {named(unknown)}.")
    if unknown:
        message = f"Unknown {kind}s left out of {role}: {named(unknown)}."
        warnings.warn(message, UnknownIdsWarning, stacklevel=5)
