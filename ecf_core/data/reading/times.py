"""Timestamps. Only their order is used, so plain numbers pass in whatever unit they have."""

import warnings
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.errors import EcfError

_YEAR_LAST = r"^(?P<first>\d\d?)[./-] ?(?P<second>\d\d?)[./-] ?(?P<year>\d{4}|\d\d)\b"
_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")
_BATCH_ROWS = 100_000


def read_times(table: Table, column: str, options: ReadOptions) -> NDArray[np.float64] | None:
    """Each row's time, larger for later, or None if the column tells nothing about order."""
    times = _read_plain(table.columns[column])
    if times is None:
        times = _read_dates(table, column, options)
    dated = np.isfinite(times)
    if not dated.any() or (earliest := times[dated].min()) == times[dated].max():
        table.notes.append(f"Times are not used: {column!r} does not have two different ones.")
        return None
    if not dated.all():
        table.notes.append(
            f"{(~dated).sum():,} rows have no time under {column!r} and count as the earliest."
        )
        times[~dated] = earliest
    return times


def _batches(cells: pa.ChunkedArray) -> Iterator[pa.ChunkedArray]:
    """A piece at a time keeps the copies small. Empty cells become nulls."""
    for start in range(0, len(cells), _BATCH_ROWS):
        batch = cells[start : start + _BATCH_ROWS]
        yield pc.if_else(pc.equal(batch, ""), None, batch)


def _read_plain(cells: pa.ChunkedArray) -> NDArray[np.float64] | None:
    """Numbers and ISO 8601, which large exports use and Arrow reads many times faster than pandas."""
    for kind in (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC")):
        with suppress(pa.ArrowInvalid):
            parsed = (
                pc.replace_substring(batch, ",", ".").cast(kind).to_numpy() for batch in _batches(cells)
            )
            times = np.concatenate(list(parsed))
            return times if kind == pa.float64() else (times - _EPOCH) / _SECOND
    return None


def _read_dates(table: Table, column: str, options: ReadOptions) -> NDArray[np.float64]:
    cells = table.columns[column]
    day_first = _is_day_first(table, column, options)
    times = np.concatenate([_seconds(batch, day_first) for batch in _batches(cells)])
    if (unreadable := np.isnan(times) & pc.not_equal(cells, "").to_numpy()).any():
        raise EcfError(
            f"{table.cite(column, unreadable)} under {column!r}, which is not a date. "
            "Write dates like 2024-01-31, or pass --time-column none."
        )
    return times


def _is_day_first(table: Table, column: str, options: ReadOptions) -> bool:
    """The parser would settle 01/02/2024 row by row without a word; the whole column has to agree."""
    if options.date_order:
        return options.date_order == "day-first"
    parts = pc.extract_regex(table.columns[column], _YEAR_LAST)
    first, second = (pc.struct_field(parts, n).cast(pa.int8()).fill_null(0).to_numpy() for n in (0, 1))
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first == month_first and (first != second).any():
        raise EcfError(
            f"{table.cite(column, first != second)} under {column!r}, and the column does not settle whether "
            "the day or the month comes first. Pass --date-order day-first or --date-order month-first."
        )
    return bool(day_first)


def _seconds(cells: pa.ChunkedArray, day_first: bool) -> NDArray[np.float64]:
    # With the year in front, no row can be read in the other order, and pandas takes its fast path.
    cells = pc.replace_substring_regex(cells, _YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2")
    for years, century in (("[0-6]", "20"), ("[7-9]", "19")):
        cells = pc.replace_substring_regex(cells, rf"^({years}\d-\d\d?-\d)", century + r"\1")
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(cells.to_pandas(), format="mixed", utc=True, errors="coerce")
    return (dates.dt.tz_localize(None).to_numpy() - _EPOCH) / _SECOND
