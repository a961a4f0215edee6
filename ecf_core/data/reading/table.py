"""Any input as one thing: named columns of text, with the line that each row came from."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ecf_core.data.lookups import counted, looked_up
from ecf_core.data.original_items import FileForm
from ecf_core.data.report import RowProblem
from ecf_core.errors import EcfError

Codes = NDArray[np.int32]
Loader = Callable[[int | None], pa.ChunkedArray]  # gives that many of a column's first rows, or all

SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")
NOTHING_MARKERS = (
    *("", "NULL", "null", "Null", "(null)", r"\N", "nan", "NaN", "NaT", "None", "<NA>", "N/A", "n/a"),
    *("undefined", "(not set)", "(blank)", "-", "?", *SPREADSHEET_ERRORS),
)
SAMPLE_ROWS = 20_000

_SPACES = " \t\n\r\xa0\u2009\u202f\u3000\u200b\ufeff\x1a\0"
_SAMPLE_RUNS = 40
_LINES_REPORTED = 10
_NAMES_SHOWN = 12


@dataclass
class Table:
    """`problems` and `notes` gather what the report will say."""

    name: str
    # As text, whole numbers or a dictionary, or not yet loaded. Read them with `distinct`.
    columns: dict[str, pa.ChunkedArray | Loader]
    lines: Codes
    form: FileForm | None = None  # None for a frame
    content: bytes | None = None  # kept for an items file only
    problems: list[RowProblem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _distinct: dict[str, tuple[pd.Index, Codes]] = field(default_factory=dict)
    _samples: dict[str, pd.Series] = field(default_factory=dict)

    def cells(self, column: str) -> pa.ChunkedArray:
        if callable(cells := self.columns[column]):
            self.columns[column] = cells = cells(None)
        return cells

    def distinct(self, column: str) -> tuple[pd.Index, Codes]:
        """A column's different texts, cleaned, and which each row has: work on the first is done once."""
        if column not in self._distinct:
            self._keep(column, *_distinct(self.cells(column)))
            pa.default_memory_pool().release_unused()
        return self._distinct[column]

    def copy_cells(self, column: str, rows: NDArray[np.bool_], sources: NDArray[np.integer]) -> None:
        """Gives each of `rows` the cell of the row that `sources` names for it."""
        if rows.any():
            texts, codes = self.distinct(column)
            codes = codes.copy()
            codes[rows] = codes[sources[rows]]
            self._keep(column, texts, codes)

    def _keep(self, column: str, texts: pd.Index, codes: Codes) -> None:
        self._distinct[column] = texts, codes
        dictionary = pa.chunked_array(pa.array(texts, pa.string())).combine_chunks()
        self.columns[column] = pa.chunked_array(
            [pa.DictionaryArray.from_arrays(codes, dictionary, safe=False)]
        )

    def release(self, column: str) -> None:
        """Frees a column that has been read: the text is most of the memory."""
        self.columns[column] = pa.chunked_array([], pa.string())
        self._distinct.pop(column, None)
        pa.default_memory_pool().release_unused()

    def is_blank(self, column: str) -> NDArray[np.bool_]:
        return has_text(self.cells(column), "")

    def texts(self, column: str) -> pd.Series:
        texts, codes = self.distinct(column)
        return pd.Series(texts[codes])

    def sample(self, column: str) -> pd.Series:
        """The same few rows of any column, from all over the table where that is cheap."""
        if column not in self._samples:
            if callable(cells := self.columns[column]):
                cells = cells(SAMPLE_ROWS)
            elif self.form and self.form.kind == "parquet":
                cells = cells[:SAMPLE_ROWS]
            elif len(cells) > SAMPLE_ROWS:
                starts = np.arange(_SAMPLE_RUNS) * (len(cells) // _SAMPLE_RUNS)
                runs = [cells.slice(start, SAMPLE_ROWS // _SAMPLE_RUNS) for start in starts]
                cells = pa.chunked_array([chunk for run in runs for chunk in run.chunks])
            self._samples[column] = cleaned(cells.cast(pa.string())).to_pandas().astype(str)
        return self._samples[column]

    def filled_sample(self, column: str) -> pd.Series:
        cells = self.sample(column)
        return cells[~cells.isin([*NOTHING_MARKERS, "NA"])]

    def report(self, reason: str, lines: Codes) -> None:
        if len(lines):
            first = np.sort(np.partition(lines, min(_LINES_REPORTED, len(lines) - 1))[:_LINES_REPORTED])
            self.problems.append(
                RowProblem(file=self.name, reason=reason, count=len(lines), first_lines=tuple(first.tolist()))
            )

    def require_rows(self) -> None:
        if not len(self.lines):
            why = "".join(f" Every row has {problem.reason}." for problem in self.problems)
            raise EcfError(f"{self.name} has no rows to read.{why} Give a table with data below its header.")

    def cite(self, column: str, rows: NDArray[np.bool_]) -> str:
        """Names the first of `rows` for a message."""
        row = int(rows.argmax())
        cell = self.cells(column)[row].cast(pa.string()).as_py() or ""
        return f"Line {self.lines[row]:,} of {self.name} has {cell[:60]!r} under {column!r}"


def cleaned(cells: pa.Array) -> pa.Array:
    """Without outer spaces, or the guards that keep a spreadsheet from changing a cell: '=1+1 and ="007"."""
    cells = pc.replace_substring(pc.utf8_trim(cells.fill_null(""), _SPACES), "\xa0", " ")
    if any(pc.any(pc.starts_with(cells, guard)).as_py() for guard in ("'", '="')):
        cells = pc.replace_substring_regex(cells, r"""^(?:'([=+@-].*)|="([^"]*)"$)""", r"\1\2")
    return cells


def _distinct(cells: pa.ChunkedArray) -> tuple[pd.Index, Codes]:
    if pa.types.is_integer(cells.type) and len(cells) and not cells.null_count:
        low, high = (bound.as_py() for bound in pc.min_max(cells).values())
        if low >= 0 and high < 4 * len(cells):  # most ids are such numbers, which need no hashing
            parts, is_used = [chunk.to_numpy() for chunk in cells.chunks], np.zeros(high + 1, bool)
            for part in parts:
                is_used[part] = True
            texts, numbers = (
                pa.array(np.flatnonzero(is_used)).cast(pa.string()),
                is_used.cumsum(dtype=np.int32) - 1,
            )
            return pd.Index(texts.to_pandas(), dtype=str), looked_up(numbers, *parts)
    encoded = (cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode()).combine_chunks()
    texts, codes = encoded.dictionary.cast(pa.string()), encoded.indices
    if codes.null_count:
        texts, codes = pa.concat_arrays([texts, pa.array([""])]), codes.fill_null(len(texts))
    if not (is_used := counted(codes.to_numpy(), len(texts)) > 0).all():  # a dictionary may hold more
        texts, codes = (
            texts.filter(is_used),
            pa.array(looked_up(is_used.cumsum(dtype=np.int32) - 1, codes.to_numpy())),
        )
    merged = cleaned(texts).dictionary_encode()
    return pd.Index(merged.dictionary.to_pandas(), dtype=str), looked_up(
        merged.indices.to_numpy(), codes.to_numpy()
    )


def has_text(cells: pa.ChunkedArray, text: str) -> NDArray[np.bool_]:
    """Which cells are exactly `text`."""
    if pa.types.is_integer(cells.type):
        return cells.is_null().to_numpy() if cells.null_count and not text else np.zeros(len(cells), bool)
    found = [np.zeros(0, bool)]
    for chunk in cells.chunks:
        texts = getattr(chunk, "dictionary", chunk)
        hits = pc.is_in(texts, pa.array([text, "\ufeff" + text, text or None], pa.string()))
        found.append(np.asarray(hits if texts is chunk else hits.take(chunk.indices).fill_null(not text)))
    return np.concatenate(found)


def listed(names: Iterable[str], most: int = _NAMES_SHOWN) -> str:
    """A few names for a one-line message."""
    every = list(names)
    shown = ", ".join(repr(name[:60]) for name in every[:most])
    return f"{shown} and {len(every) - most:,} more" if len(every) > most else shown
