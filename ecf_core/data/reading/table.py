"""Any input as one thing: named columns of trimmed text, with the line that each row came from."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ecf_core.data.report import Problem
from ecf_core.errors import EcfError

SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!")

_LINES_REPORTED = 10
_NAMES_SHOWN = 12


@dataclass
class Table:
    """An empty cell is the empty text. `problems` and `notes` gather what the report will say."""

    name: str
    columns: dict[str, pa.ChunkedArray]
    lines: NDArray[np.int32]
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def distinct(self, column: str) -> tuple[pd.Index, NDArray[np.int32]]:
        """A column's different texts, and which of them each row has: work on the first is done once."""
        encoded = self.columns[column].dictionary_encode().combine_chunks()
        return pd.Index(encoded.dictionary.to_pandas(), dtype=str), encoded.indices.to_numpy()

    def report(self, reason: str, lines: NDArray[np.int32]) -> None:
        if len(lines):
            first = tuple(np.sort(lines)[:_LINES_REPORTED].tolist())
            self.problems.append(Problem(file=self.name, reason=reason, count=len(lines), first_lines=first))

    def require_rows(self) -> None:
        if not len(self.lines):
            why = "".join(f" Every row has {problem.reason}." for problem in self.problems)
            raise EcfError(f"{self.name} has no rows to read.{why} Give a table with data below its header.")

    def cite(self, column: str, rows: NDArray[np.bool_]) -> str:
        """Names the first of `rows` for a message."""
        row = int(rows.argmax())
        return f"Line {self.lines[row]:,} of {self.name} has {self.columns[column][row].as_py()[:60]!r}"

    def to_frame(self) -> pd.DataFrame:
        return pa.table(self.columns).to_pandas().astype(str)


def listed(names: Iterable[str], most: int = _NAMES_SHOWN) -> str:
    """A few names for a one-line message."""
    every = list(names)
    shown = ", ".join(repr(name[:60]) for name in every[:most])
    return f"{shown} and {len(every) - most:,} more" if len(every) > most else shown
