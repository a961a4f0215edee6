"""Timestamps. Only their order is used, so plain numbers pass in whatever unit they have."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ecf_core.data.options import ReadOptions
from ecf_core.data.table import Table
from ecf_core.errors import EcfError

_YEAR_LAST = r"^(?P<first>\d\d?)[./-] ?(?P<second>\d\d?)[./-] ?(?P<year>\d{4}|\d\d)\b"
_EPOCH = pd.Timestamp(0, unit="s", tz="UTC")


def read_times(table: Table, column: str, options: ReadOptions) -> NDArray[np.float64] | None:
    """Each row's time, larger for later, or None if the column tells nothing about order."""
    cells = table.columns[column]
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    try:
        times = pc.replace_substring(cells, ",", ".").cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        times = _read_dates(table, column, cells, options)
    dated = np.isfinite(times)
    if not dated.any() or (earliest := times[dated].min()) == times[dated].max():
        table.notes.append(f"Times are not used: {column!r} does not have two different ones.")
        return None
    if not dated.all():
        table.notes.append(
            f"{(~dated).sum():,} rows have no time under {column!r} and count as the earliest."
        )
    return np.where(dated, times, earliest)


def _read_dates(table: Table, column: str, cells: pa.ChunkedArray, options: ReadOptions) -> np.ndarray:
    day_first = _is_day_first(table, column, cells, options)
    times = np.concatenate([_seconds(chunk, day_first) for chunk in cells.chunks])
    if (unreadable := np.isnan(times) & cells.is_valid().to_numpy()).any():
        raise EcfError(
            f"{table.cite(column, unreadable)} under {column!r}, which is not a date. "
            "Write dates like 2024-01-31, or pass --time-column none."
        )
    return times


def _is_day_first(table: Table, column: str, cells: pa.ChunkedArray, options: ReadOptions) -> bool:
    """The parser would settle 01/02/2024 row by row without a word; the whole column has to agree."""
    if options.date_order:
        return options.date_order == "day-first"
    parts = pc.extract_regex(cells, _YEAR_LAST)
    first, second = (pc.struct_field(parts, n).cast(pa.int8()).fill_null(0).to_numpy() for n in (0, 1))
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first == month_first and (first != second).any():
        raise EcfError(
            f"{table.cite(column, first != second)} under {column!r}, and the column does not settle whether "
            "the day or the month comes first. Pass --date-order day-first or --date-order month-first."
        )
    return bool(day_first)


def _seconds(cells: pa.Array, day_first: bool) -> NDArray[np.float64]:
    # With the year in front, no row can be read in the other order, and pandas takes its fast path.
    cells = pc.replace_substring_regex(cells, _YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2")
    for years, century in (("[0-6]", "20"), ("[7-9]", "19")):
        cells = pc.replace_substring_regex(cells, rf"^({years}\d-\d\d?-\d)", century + r"\1")
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(cells.to_pandas(), format="mixed", utc=True, errors="coerce")
    return (dates - _EPOCH).dt.total_seconds().to_numpy(float)
