"""Opens a path or a DataFrame as a `Table`."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
from python_calamine import CalamineError

from ecf_core.data.reading import limits, text_file, typed_file
from ecf_core.data.reading.header import column_names, from_rows
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.errors import EcfError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def open_table(
    source: Source, options: ReadOptions, is_items: bool = False, most_rows: int | None = None
) -> Table:
    role = "items" if is_items else "interactions"
    if isinstance(source, pd.DataFrame):
        return _from_frame(f"the {role} table", source)
    if not isinstance(source, str | os.PathLike):
        raise EcfError(f"The {role} must be a file's path or a DataFrame, not {type(source).__name__}.")
    path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path.expanduser fails on a file called ~x)
    try:
        if not path.is_file():
            raise EcfError(f"There is no file {str(source)!r}. Give the path of the {role} file.")
        limits.check(path.stat().st_size, limits.FILE_BYTES, f"{path.name} has", "bytes")
        with path.open("rb") as file:
            start = file.read(4)
        if start == b"PAR1":
            return _from_frame(path.name, typed_file.read_parquet(path, most_rows))
        if start in _WORKBOOK_STARTS:
            option = "items_sheet" if is_items else "sheet"
            sheet = typed_file.read_sheet(path, options, option, most_rows)
            return from_rows(path.name, iter([sheet]), options)
        encoding = options.encoding or text_file.find_encoding(path)
        batches = text_file.read_batches(path, encoding, options, most_rows)
        table = from_rows(path.name, batches, options)
        if encoding == "cp1252" and not options.encoding:
            table.notes.append(
                f"{path.name} is read as Windows-1252. If letters look wrong, pass --encoding."
            )
        return table
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile, pa.ArrowException, CalamineError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise EcfError(
            f"Cannot read {path.name}: {cause}. Give a whole, readable CSV, TSV, gzip, Parquet or Excel file."
        ) from None


def _from_frame(name: str, frame: pd.DataFrame) -> Table:
    if any(level is not None for level in frame.index.names):  # a named index holds ids
        frame = frame.reset_index([n for n in frame.index.names if n is not None and n not in frame.columns])
    names = column_names([str(label).strip() for label in frame.columns])
    columns = {label: typed_file.column_text(frame.iloc[:, place]) for place, label in enumerate(names)}
    return Table(name, columns, np.arange(1, len(frame) + 1, dtype=np.int32))
