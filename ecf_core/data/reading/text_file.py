"""Delimited text through Arrow's CSV reader, with the line on which each row starts."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ecf_core.data.original_items import FileForm
from ecf_core.data.reading import limits
from ecf_core.data.reading.header import HEADER_SEARCH_ROWS, find_header, to_table
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Codes, Table
from ecf_core.data.reading.text_form import LINE_END, doubled_quotes
from ecf_core.errors import EcfError

_STAND_IN = "\x1f"  # for a separator of several characters, which no parser takes
_SAMPLE_ROWS = 2000
_SCAN_BYTES = 250_000  # to stay in the processor's cache
_MOST_RAGGED_ROWS = 1_000_000


def read_text(
    path: Path,
    name: str,
    top: str,
    form: FileForm,
    options: ReadOptions,
    scratch: Path,
    most_rows: int | None,
) -> Table:
    """`top` is the file's first lines, which are enough where `most_rows` is given."""
    reader = _rows(io.StringIO(top, newline=""), form)
    sample, ends = [], [0]
    for row in islice(reader, most_rows or _SAMPLE_ROWS):
        sample.append(row)
        ends.append(reader.line_num)
    start, header = find_header(name, sample[:HEADER_SEARCH_ROWS], options)
    below = sample[start:]
    if most_rows or (len(sample) < _SAMPLE_ROWS and not any(below)):
        columns, lines = padded_columns(below, len(header)), np.array(ends[start:-1], np.int32) + 1
    else:
        parsed = form
        if _needs_rewriting(top, form):
            path, parsed = _rewritten(path, form, scratch / "rewritten"), FileForm()
        columns, lines = _parse(path, name, parsed, ends[start], below, len(header))
    table = to_table(name, header, columns, lines, form)
    if any(header) and any(map(any, sample[: start - 1])):
        table.notes.append(f"The header of {name} is on line {ends[start]}; what is above is left out.")
    return table


def padded_columns(rows: list[list[str]], width: int) -> list[pa.ChunkedArray]:
    """Cells past `width` go into one more column, whose text marks a row as too long."""
    whole = [[*row[:width], *[""] * (width - len(row)), "".join(row[width:]).strip()] for row in rows]
    return [pa.chunked_array([[row[place] for row in whole]], pa.string()) for place in range(width + 1)]


def _rows(lines: Iterable[str], form: FileForm) -> Any:
    separator = form.separator
    if len(separator.encode()) > 1:
        separator, lines = _STAND_IN, (line.replace(form.separator, _STAND_IN) for line in lines)
    if form.quoting == "backslash":
        lines = map(doubled_quotes, lines)
    quote = None if form.quoting == "none" else '"'
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, quotechar=quote)


def _needs_rewriting(top: str, form: FileForm) -> bool:
    """Arrow takes no long separator, no space before a quote, and no backslash that escapes only quotes."""
    if len(form.separator.encode()) > 1 or form.quoting == "backslash" or form.separator == " ":
        return True
    return (
        form.quoting == "doubled" and f'{form.separator} "' in top and _has_padded_quote(top, form.separator)
    )


def _has_padded_quote(top: str, separator: str) -> bool:
    return any(re.findall(rf'({re.escape(separator)} +")|"[^"]*"', top))


def _rewritten(path: Path, form: FileForm, copy: Path) -> Path:
    with (
        path.open(encoding=form.encoding, newline="") as file,
        copy.open("w", encoding="utf-8", newline="") as out,
    ):
        csv.writer(out).writerows(_rows(file, form))
    return copy


def _parse(
    path: Path, name: str, form: FileForm, skipped: int, sample: list[list[str]], width: int
) -> tuple[list[pa.ChunkedArray], Codes]:
    has_quotes, has_padded_numbers = _scan(path, name, form, skipped)
    has_quotes &= form.quoting != "none"
    # A separator may end every row but the header.
    count = max([width, *(usual for usual, _ in Counter(map(len, filter(None, sample))).most_common(1))])
    columns = padded_columns(sample, count)[:count]
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - skipped - 1] = row.text
        return "skip" if len(ragged) <= _MOST_RAGGED_ROWS else "error"

    def read(is_regular: bool) -> pa.Table:
        numbers = is_regular and not has_padded_numbers and not form.encoding.startswith("utf_16")
        types = {str(place): _type_for(cells, numbers) for place, cells in enumerate(columns)}
        with pa.OSFile(str(path)) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    use_threads=is_regular,
                    skip_rows=skipped,
                    column_names=list(types),
                    encoding="utf8" if form.encoding == "utf_8" else form.encoding,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=form.separator,
                    quote_char='"' if has_quotes else False,
                    newlines_in_values=has_quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=None if is_regular else set_aside,
                ),
                pyarrow.csv.ConvertOptions(column_types=types, null_values=[""]),
            )

    try:
        rows = read(is_regular=True)
    except pa.ArrowInvalid:  # a word among numbers, or a short row, whose place only one thread can tell
        rows = read(is_regular=False)
    if ragged:
        rows = _with_ragged(rows, ragged, form)
    lines = np.arange(skipped + 1, skipped + 1 + len(rows), dtype=np.int32)
    if has_quotes and (breaks := _line_breaks(rows)).any():
        lines[1:] += breaks.cumsum(dtype=np.int32)[:-1]
        _check_quotes(path, name, form, lines[breaks > 0], breaks[breaks > 0] + 1)
    return rows.columns, lines


def _scan(path: Path, name: str, form: FileForm, skipped: int) -> tuple[bool, bool]:
    """Counts the lines before anything holds them. Tells if a cell has a quote, or starts as 007 does."""
    lines, has_quotes, has_padded_numbers = 0, False, False
    with path.open("rb") as file:
        while block := file.read(_SCAN_BYTES) + file.readline(_SCAN_BYTES):
            codes = np.frombuffer(b"\n" + block, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n"))) - 1
            limits.check(lines - 1, limits.ROWS, f"{name} has", "rows")
            below_header = block if file.tell() > len(block) else b"".join(block.splitlines()[skipped:])
            has_quotes = has_quotes or b'"' in below_header
            if not has_padded_numbers:
                is_gap = (codes == ord(form.separator)) | (codes <= ord("\r")) | (codes == ord('"'))
                is_padding = (codes[1:-1] == ord("0")) & (codes[2:] >= ord("0")) & ~is_gap[2:]
                has_padded_numbers = bool((is_gap[:-2] & (is_padding | (codes[1:-1] == ord("+")))).any())
    return has_quotes, has_padded_numbers


def _type_for(sample: pa.ChunkedArray, numbers: bool) -> pa.DataType:
    """What takes least memory in a large file. A dictionary holds each title, date or country once."""
    if len(sample) < _SAMPLE_ROWS // 2:
        return pa.string()
    if numbers and pc.all(pc.ascii_is_decimal(sample)).as_py():
        longest = pc.max(pc.binary_length(sample)).as_py()
        return pa.int32() if longest < 8 else pa.int64() if longest < 18 else pa.string()
    repeats = len(sample.unique()) < 0.9 * len(sample) and not pc.all(pc.ascii_is_decimal(sample)).as_py()
    return pa.dictionary(pa.int32(), pa.string()) if repeats else pa.string()


def _with_ragged(rows: pa.Table, ragged: dict[int, str], form: FileForm) -> pa.Table:
    """Puts the rows that were set aside back in their places."""
    *cells, rest = padded_columns([next(_rows([text], form)) for text in ragged.values()], rows.num_columns)
    rows = rows.append_column("rest", pa.repeat("", len(rows)))
    mended = pa.table([*cells, rest], rows.column_names).cast(rows.schema)
    places = np.array(list(ragged))
    order = np.insert(
        np.arange(len(rows)), places - np.arange(len(places)), len(rows) + np.arange(len(places))
    )
    return pa.concat_tables([rows, mended]).take(order)


def _line_breaks(rows: pa.Table) -> Codes:
    """How many each row has inside its cells."""
    breaks = np.zeros(len(rows), np.int32)
    for column in rows.columns:
        first = 0
        for chunk in () if pa.types.is_integer(column.type) else column.chunks:
            texts = getattr(chunk, "dictionary", chunk)
            content = bytes(texts.buffers()[2] or b"")
            if b"\n" in content or b"\r" in content:
                counts = pc.count_substring_regex(texts, LINE_END.pattern)
                breaks[first : first + len(chunk)] += (
                    counts if texts is chunk else counts.take(chunk.indices)
                ).to_numpy()
            first += len(chunk)
    return breaks


def _check_quotes(path: Path, name: str, form: FileForm, starts: Codes, spans: Codes) -> None:
    """A stray quote swallows the rows below it, so a row of several lines must be strictly well formed."""
    with path.open(encoding=form.encoding, newline="") as file:
        done = 0
        for start, span in zip(starts.tolist(), spans.tolist(), strict=True):
            row = list(islice(file, start - 1 - done, start - 1 - done + span))
            done = start - 1 + span
            try:
                list(csv.reader(row, delimiter=form.separator, strict=True))
            except csv.Error:
                raise EcfError(
                    f"Line {start:,} of {name} opens a quote that is not closed. Close it or remove it."
                ) from None
