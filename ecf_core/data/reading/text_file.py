"""Delimited text, plain or gzipped, as batches of rows that know their line numbers."""

import csv
import gzip
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import clevercsv
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ecf_core.data.reading import limits
from ecf_core.data.reading.columns import HEADER_SEARCH_ROWS, is_header
from ecf_core.data.reading.options import ReadOptions
from ecf_core.errors import EcfError

ROW = pa.list_(pa.string())
Batch = tuple[pa.ListArray, NDArray[np.int32]]  # rows of cells, and the line on which each starts

# In order of preference. With more candidates, small Western files get read as Central European.
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_ENCODING_SAMPLE_BYTES = 8_000_000
_SEPARATORS = ",;\t|"
_DIALECT_SAMPLE_CHARACTERS = 30_000
_MOST_GZIP_GROWTH = 1032
_BATCH_ROWS = 500  # small enough to stay in the processor's cache and out of the garbage collector's way
_BATCHES_JOINED = 200


def read_batches(path: Path, encoding: str, options: ReadOptions, most_rows: int | None) -> Iterator[Batch]:
    if most_rows is None:
        _check_unpacked_size(path)
    separator = options.separator or _separator(path, encoding, options)
    reader = _reader(_lines(path, encoding), separator)
    rows = islice(reader, most_rows)
    pieces: list[pa.ListArray] = []
    starts: list[NDArray[np.int32]] = []
    spanning: list[tuple[int, int]] = []
    done = 0
    try:
        while batch := list(islice(rows, _BATCH_ROWS)):
            if reader.line_num - done == len(batch):
                first_lines = np.arange(done + 1, reader.line_num + 1, dtype=np.int32)
            else:
                spans = np.array([1 + sum(cell.count("\n") for cell in row) for row in batch], np.int32)
                first_lines = (done + 1 + spans.cumsum() - spans).astype(np.int32)
                spanning += zip(first_lines[spans > 1].tolist(), spans[spans > 1].tolist(), strict=True)
            done = reader.line_num
            pieces.append(pa.array(batch, ROW))
            starts.append(first_lines)
            if len(pieces) == _BATCHES_JOINED:
                yield pa.concat_arrays(pieces), np.concatenate(starts)
                pieces, starts = [], []
    except csv.Error:
        raise EcfError(
            f"{path.name} has a cell of more than {csv.field_size_limit():,} characters that reaches line "
            f"{reader.line_num:,}. Shorten it, or close the quote that starts it."
        ) from None
    _check_quotes(path, encoding, separator, spanning)
    if pieces:
        yield pa.concat_arrays(pieces), np.concatenate(starts)


def _is_gzip(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def _open(path: Path) -> gzip.GzipFile | io.BufferedReader:
    return gzip.open(path) if _is_gzip(path) else path.open("rb")


def _check_unpacked_size(path: Path) -> None:
    if _is_gzip(path) and path.stat().st_size * _MOST_GZIP_GROWTH > limits.UNPACKED_BYTES:
        with gzip.open(path) as file:
            # The size that a gzip file states wraps round at 4 GB, so it has to be measured.
            while file.read(1 << 20):
                limits.check(file.tell(), limits.UNPACKED_BYTES, f"{path.name} unpacks to", "bytes")


def find_encoding(path: Path) -> str:
    with _open(path) as file:
        sample = file.read(_ENCODING_SAMPLE_BYTES)
    if len(sample) == _ENCODING_SAMPLE_BYTES:
        end = sample.rfind(b"\n")
        if end < 0 and b"\r" not in sample:
            raise EcfError(f"{path.name} is not a table: it has no line breaks. Save it as CSV.")
        sample = sample[: end + end % 2] if end > 0 else sample  # whole characters, in UTF-16 too
    matches = charset_normalizer.from_bytes(
        sample, cp_isolation=_ENCODINGS, threshold=np.inf, preemptive_behaviour=False
    )
    possible = {name for match in matches for name in match.could_be_from_charset}
    return next((name for name in _ENCODINGS if name in possible), "utf_8")


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with io.TextIOWrapper(_open(path), encoding) as file:
        try:
            first = file.readline().removeprefix("\ufeff")
            if "\0" in first:
                raise UnicodeError
            yield first
            yield from file
        except UnicodeError:
            raise EcfError(
                f"{path.name} is not {encoding.replace('_', '-')} text. "
                "Save it as UTF-8 CSV, or name its encoding with --encoding."
            ) from None


def _separator(path: Path, encoding: str, options: ReadOptions) -> str:
    lines = [line for line in islice(_lines(path, encoding), HEADER_SEARCH_ROWS) if line.strip()]
    # The header is the better sample: below it, what joins tags can outnumber what separates columns.
    headers = [line for line in lines if is_header(re.split(f"[{_SEPARATORS}]", line), options)]
    sample = "".join(headers[:1] or lines)[:_DIALECT_SAMPLE_CHARACTERS].replace("\0", "")
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=list(_SEPARATORS)) if sample else None
    return (dialect and dialect.delimiter) or ","


def _reader(lines: Iterator[str], separator: str, strict: bool = False) -> Any:
    if len(separator) > 1:  # the csv module takes one character
        long_separator, separator = separator, "\x1f"
        lines = (line.replace(long_separator, separator) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _check_quotes(path: Path, encoding: str, separator: str, spanning: list[tuple[int, int]]) -> None:
    """A stray quote swallows the rows below it, so a row of several lines must be strictly well formed."""
    lines, done = _lines(path, encoding), 0
    for start, span in spanning:
        row = list(islice(lines, start - 1 - done, start - 1 - done + span))
        done = start - 1 + span
        try:
            list(_reader(iter(row), separator, strict=True))
        except csv.Error:
            raise EcfError(
                f"Line {start:,} of {path.name} opens a quote that is not closed. Close it or remove it."
            ) from None
