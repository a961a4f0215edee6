"""Times: dates as seconds since 1970 UTC, and other numbers as they are, which give only an order."""

import warnings
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ecf_core.data.events import are_dates
from ecf_core.data.lookups import looked_up
from ecf_core.data.reading.names import has_word
from ecf_core.data.reading.numbers import plain_forms, to_numbers
from ecf_core.data.reading.options import Question
from ecf_core.data.reading.table import Table

DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?\d\d"
    r"|\d\d?[- ][A-Za-z]{3,9}[- ,]+\d\d|[A-Za-z]{3,9}\.? \d\d?, \d{4}"
)
CLOCK = r"\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[AaPp][Mm])?"

_YEAR_LAST = r"^(?P<first>\d\d?)[./-] ?(?P<second>\d\d?)[./-] ?(?P<year>\d{4}|\d\d)\b"
_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")
_DAY = 86_400
_EXCEL_EPOCH_DAY = 25_569
_EARLIEST, _LATEST = _DAY, 4.1e9  # 1970-01-01 and 9999-12-31 stand for "unknown"


class Times(NamedTuple):
    values: NDArray[np.float64]  # NaN where a row has none
    dated: bool
    date_order: str | None = None


def read_times(table: Table, column: str, date_order: str | None) -> Times:
    times = _read_plain(table.cells(column), column) or _read_any(table, column, date_order)
    if times.dated and not _EARLIEST <= times.values.min() <= times.values.max() <= _LATEST:
        times.values[(times.values < _EARLIEST) | (times.values > _LATEST)] = np.nan
    return times


def clock_seconds(table: Table, column: str) -> NDArray[np.float64]:
    """Since midnight, for a time of day that has a column of its own."""
    texts, codes = table.distinct(column)
    return np.nan_to_num(_seconds(pa.array("1970-01-01 " + texts, pa.string()), day_first=False))[codes]


def as_seconds(numbers: NDArray[np.float64], column: str = "") -> Times:
    """Numbers are dates if most fall between 1980 and 2100 in one of the usual units."""
    some = numbers[:: len(numbers) // 999 + 1]
    some = some[np.isfinite(some) & (some != 0)]
    for form, width in (("%Y%m%d", 8), ("%Y%m%d%H%M%S", 14)):
        if (
            len(some)
            and 1970 <= np.median(some) // 10 ** (width - 4) < 2100
            and np.isfinite(_written(some, form)).mean() > 0.9
        ):
            distinct, codes = np.unique(numbers, return_inverse=True)
            return Times(_written(distinct, form)[codes], True)
    for unit in (1, 1e3, 1e6, 1e9):
        if are_dates(some / unit):
            return Times(numbers if unit == 1 else numbers / unit, True)
    if has_word(column, "date") and are_dates((some - _EXCEL_EPOCH_DAY) * _DAY):
        return Times(np.round((numbers - _EXCEL_EPOCH_DAY) * _DAY), True)
    return Times(numbers, False)


def _written(numbers: NDArray[np.float64], form: str) -> NDArray[np.float64]:
    dates = pd.to_datetime([f"{number:.0f}" for number in numbers], format=form, errors="coerce")
    return (dates.to_numpy() - _EPOCH) / _SECOND


def _read_plain(cells: pa.ChunkedArray, column: str) -> Times | None:
    """Numbers and ISO 8601, which large exports use and Arrow reads many times faster than pandas."""
    if pa.types.is_integer(cells.type):
        return as_seconds(
            np.concatenate([c.to_numpy(zero_copy_only=False) for c in cells.chunks], dtype=float), column
        )
    for kind in (
        (pa.float64(), pa.timestamp("us"), pa.timestamp("us", "UTC"))
        if pa.types.is_string(cells.type)
        else ()
    ):
        with suppress(pa.ArrowInvalid):
            values = np.concatenate(
                [chunk.cast(kind).to_numpy(zero_copy_only=False) for chunk in cells.chunks]
            )
            return (
                as_seconds(values, column)
                if kind == pa.float64()
                else Times((values - _EPOCH) / _SECOND, True)
            )
    return None


def _read_any(table: Table, column: str, date_order: str | None) -> Times:
    texts, codes = table.distinct(column)
    if (
        np.isfinite(to_numbers(pd.Index(table.filled_sample(column)))).sum()
        > len(table.filled_sample(column)) / 2
    ):
        return as_seconds(to_numbers(texts)[codes], column)
    cells = pa.chunked_array(pa.array(plain_forms(texts), pa.string()))
    date_order = date_order or _date_order(table, column, cells, codes)
    return Times(looked_up(_seconds(cells, date_order == "day-first"), codes), True, date_order)


def _date_order(table: Table, column: str, cells: pa.ChunkedArray, codes: NDArray[np.int32]) -> str | None:
    """The parser would settle 01/02/2024 row by row without a word; the whole column has to agree."""
    parts = pc.extract_regex(cells, _YEAR_LAST)
    first, second = (pc.struct_field(parts, n).cast(pa.int8()).fill_null(0).to_numpy() for n in (0, 1))
    day_first, month_first = ((a > 12) & (a < 32) & (b <= 12) for a, b in ((first, second), (second, first)))
    if day_first.any() != month_first.any():
        return "day-first" if day_first.any() else "month-first"
    if (doubtful := (first != second) & (np.minimum(first, second) <= 12)).any():
        raise Question(
            f"{table.cite(column, doubtful[codes])}, and the column does not settle whether the day or the "
            'month comes first. Set `date_order="day-first"` or `date_order="month-first"`.',
            "date_order",
            ("day-first", "month-first"),
        )
    return None


def _seconds(cells: pa.ChunkedArray, day_first: bool) -> NDArray[np.float64]:
    # With the year in front, no row can be read in the other order, and pandas takes its fast path.
    cells = pc.replace_substring_regex(cells, _YEAR_LAST, r"\3-\2-\1" if day_first else r"\3-\1-\2")
    for years, century in (("[0-6]", "20"), ("[7-9]", "19")):
        cells = pc.replace_substring_regex(cells, rf"^({years}\d-\d\d?-\d)", century + r"\1")
    with warnings.catch_warnings(action="ignore"):
        dates = pd.to_datetime(cells.to_pandas(), format="mixed", utc=True, errors="coerce")
    return (dates.dt.tz_localize(None).to_numpy() - _EPOCH) / _SECOND
