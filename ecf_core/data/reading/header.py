"""Finds the table among a file's rows: below any title, without empty rows, margins or a total."""

from collections import Counter
from collections.abc import Iterator
from functools import reduce
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ecf_core.data.reading import limits, text_file
from ecf_core.data.reading.columns import HEADER_SEARCH_ROWS, count_known_names, is_header, plain
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.errors import EcfError

_TOTALS = {"total", "totals", "grandtotal"}


def from_rows(name: str, batches: Iterator[text_file.Batch], options: ReadOptions) -> Table:
    rows, lines = next(batches, (pa.array([], text_file.ROW), np.zeros(0, np.int32)))
    top = [[cell.strip() for cell in row] for row in rows[:HEADER_SEARCH_ROWS].to_pylist()]
    if not any(map(any, top)):
        raise EcfError(f"{name} is empty. Give a table with a header row and data below it.")
    start, header = _find_header(top, options)
    limits.check(len(header), limits.COLUMNS, f"{name} has", "columns", "Keep the tags in one column.")
    pieces, kept_lines, long_lines, count = [], [], [], 0
    for batch, batch_lines in chain([(rows[start:], lines[start:])], batches):
        limits.check(count := count + len(batch), limits.ROWS, f"{name} has", "rows")
        cells, filled, too_long = _to_columns(batch, len(header))
        # Exports joined end to end repeat their header.
        repeats = reduce(pc.and_, map(pc.equal, cells, header)).to_numpy(zero_copy_only=False)
        keep = filled & ~too_long & ~repeats
        pieces.append(cells if keep.all() else [column.filter(keep) for column in cells])
        kept_lines.append(batch_lines[keep])
        long_lines.append(batch_lines[too_long])
    columns = dict(zip(column_names(header), map(pa.chunked_array, zip(*pieces, strict=True)), strict=True))
    for place, label in enumerate(list(columns)):
        if not header[place] and not pc.any(pc.not_equal(columns[label], "")).as_py():
            del columns[label]  # a margin, or what a trailing separator leaves
    table = Table(name, columns, np.concatenate(kept_lines))
    table.report("more cells than the header has (quote cells that hold a separator)", np.hstack(long_lines))
    _drop_total(table)
    if not any(header):
        table.notes.append(f"{name} has no header row, so its columns are called 1, 2, 3 and so on.")
    elif any(map(any, top[: start - 1])):
        table.notes.append(f"The header of {name} is on line {lines[start - 1]}; what is above is left out.")
    return table


def _drop_total(table: Table) -> None:
    if len(table.lines) > 1 and plain(next(iter(table.columns.values()))[-1].as_py()) in _TOTALS:
        table.report("a total, not data", table.lines[-1:])
        table.columns = {label: cells[:-1] for label, cells in table.columns.items()}
        table.lines = table.lines[:-1]


def _find_header(top: list[list[str]], options: ReadOptions) -> tuple[int, list[str]]:
    """Where the data starts, and the header's cells, which are all empty if there is no header."""
    widths = [sum(map(bool, row)) for row in top]
    usual_width = Counter(filter(None, reversed(widths))).most_common(1)[0][0]
    first_full = next(place for place, width in enumerate(widths) if width >= usual_width)
    place = next((place for place, row in enumerate(top) if is_header(row, options)), first_full)
    is_data = not count_known_names(top[place], options) and any(cell.isdigit() for cell in top[place])
    if options.no_header or is_data:
        return first_full, [""] * max(map(len, top))
    return place + 1, top[place]


def _to_columns(rows: pa.ListArray, width: int) -> tuple[list[pa.Array], np.ndarray, np.ndarray]:
    """Pads short rows. Also tells which rows have any text, and which have text past the last column."""
    cells = pc.utf8_trim(rows.flatten(), " \t\n\r\xa0\u2009\u202f\u3000\u200b\ufeff\x1a")
    if pc.any(pc.starts_with(cells, "'")).as_py():
        # Exports, ours too, put an apostrophe before text that a spreadsheet would run as a formula.
        cells = pc.replace_substring_regex(cells, r"^'([=+@-])", r"\1")
    offsets = rows.offsets.to_numpy() - rows.offsets[0].as_py()
    starts, ends = offsets[:-1], offsets[1:]
    filled_before = np.concatenate([[0], np.cumsum(pc.binary_length(cells).to_numpy() > 0)])
    filled = filled_before[ends] > filled_before[starts]
    too_long = filled_before[ends] > filled_before[np.minimum(starts + width, ends)]
    padded = pa.concat_arrays([cells, pa.array([""])])
    columns = [padded.take(np.where(starts + n < ends, starts + n, len(cells))) for n in range(width)]
    return columns, filled, too_long


def column_names(header: list[str]) -> list[str]:
    """A column with no name is called by its position, and a repeated name gets its position added."""
    names: dict[str, None] = {}
    for position, name in enumerate(header, start=1):
        name = name or str(position)
        while name in names:
            name = f"{name} ({position})"
        names[name] = None
    return list(names)
