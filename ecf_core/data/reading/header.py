"""Finds the table among a file's rows: below any title, without empty rows, margins or a total."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ecf_core.data.original_items import FileForm
from ecf_core.data.reading import limits
from ecf_core.data.reading.names import count_known_names, is_header, plain
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Codes, Table, cleaned, has_text
from ecf_core.errors import EcfError

HEADER_SEARCH_ROWS = 50

_TOTALS = {"total", "totals", "grandtotal", "```"}


def find_header(name: str, top: list[list[str]], options: ReadOptions) -> tuple[int, list[str]]:
    """The row at which the data starts, and the header's cells, which are all empty if there is none."""
    top = [cleaned(pa.array(row, pa.string())).to_pylist() for row in top]
    widths = [sum(map(bool, row)) for row in top]
    if not any(widths):
        raise EcfError(f"{name} is empty. Give a table with a header row and data below it.")
    limits.check(max(map(len, top)), limits.COLUMNS, f"{name} has", "columns", "Keep the tags in one column.")
    usual_width = Counter(filter(None, reversed(widths))).most_common(1)[0][0]
    first_full = next(place for place, width in enumerate(widths) if width >= usual_width)
    for place, row in enumerate(top):
        if is_header(row, options):
            return place + 1, row
    row = top[first_full]
    if options.no_header or (not count_known_names(row, options) and any(cell.isdigit() for cell in row)):
        return first_full, [""] * max(map(len, top))
    return first_full + 1, row


def to_table(
    name: str, header: list[str], columns: list[pa.ChunkedArray], lines: Codes, form: FileForm
) -> Table:
    """`columns` are the rows below the header, and may go on past its last cell."""
    rows = pa.table(columns, names=[str(place) for place in range(len(columns))])
    first = next((place for place, heading in enumerate(header) if heading), 0)
    in_order = [*columns[first:], *columns[:first]]
    blank = _rows_of(in_order, [""] * len(columns))
    repeats = _rows_of(columns[first:], header[first:])  # exports joined end to end repeat their header
    too_long = np.zeros(len(lines), bool)
    if margin := columns[len(header) :]:
        too_long = ~_rows_of(margin, [""] * len(margin))
    keep = ~(blank | repeats | too_long)
    is_total = np.zeros(len(lines), bool)
    if np.count_nonzero(keep) > 1:
        last = len(keep) - 1 - int(keep[::-1].argmax())
        is_total[last] = plain(str(columns[first][last].as_py())) in _TOTALS
        keep[last] = not is_total[last]
    kept = rows if keep.all() else rows.filter(keep)
    positions = {
        label: place
        for place, label in enumerate(column_names(header))
        if header[place] or not _rows_of([kept[place]], [""]).all()  # a margin, or a trailing separator
    }
    table = Table(
        name,
        {label: kept[place] for label, place in positions.items()},
        lines if kept is rows else lines[keep],
        form.model_copy(update={"positions": positions}),
    )
    table.report("more cells than the header has (quote cells that hold a separator)", lines[too_long])
    table.report("a total, not data", lines[is_total])
    if not any(header):
        table.notes.append(f"{name} has no header row, so its columns are called 1, 2, 3 and so on.")
    return table


def _rows_of(columns: list[pa.ChunkedArray], texts: Iterable[str]) -> NDArray[np.bool_]:
    """The rows whose cells are `texts`."""
    found = np.ones(len(columns[0]), bool)
    for cells, text in zip(columns, texts, strict=False):
        if not found.any():
            break
        found &= has_text(cells, text)
    return found


def column_names(header: list[str]) -> list[str]:
    """A column with no name is called by its position, and a repeated name gets its position added."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, start=1):
        name = name or str(position)
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
