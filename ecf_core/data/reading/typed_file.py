"""DataFrames, Parquet and Excel have typed cells. Here they become the text that a CSV file would hold."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from python_calamine import CalamineSheet, CalamineWorkbook

from ecf_core.data.dataset import EXACT_BELOW, id_text
from ecf_core.data.reading import limits
from ecf_core.data.reading.columns import HEADER_SEARCH_ROWS, is_header
from ecf_core.data.reading.options import ReadOptions, flag
from ecf_core.data.reading.text_file import ROW, Batch
from ecf_core.errors import EcfError


def cell_text(cell: object) -> str:
    if isinstance(cell, list | tuple | set | frozenset | np.ndarray):
        members = sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell
        return json.dumps([m if isinstance(m, dict) else cell_text(m) for m in members], default=str)
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if pd.isna(cell) else id_text(cell)


def column_text(column: pd.Series) -> pa.ChunkedArray:
    """7, 7.0 and "7" all become "7", and a missing value the empty text."""
    try:
        cells = pa.array(column, from_pandas=True)
        if pa.types.is_dictionary(cells.type):
            cells = cells.cast(cells.type.value_type)
        text = cells.cast(pa.string())
        if pa.types.is_floating(cells.type):
            numbers = cells.cast(pa.float64())
            whole = pc.and_(pc.equal(pc.floor(numbers), numbers), pc.less(pc.abs(numbers), EXACT_BELOW))
            text = pc.if_else(whole, numbers.cast(pa.int64(), safe=False).cast(pa.string()), text)
    except (pa.ArrowException, OverflowError):  # lists, and columns of mixed types
        text = pa.array([cell_text(cell) for cell in column], pa.string())
    return pa.chunked_array(pc.utf8_trim_whitespace(text.fill_null("")))


def read_parquet(path: Path, most_rows: int | None) -> pd.DataFrame:
    with path.open("rb") as opened:
        file = pq.ParquetFile(opened)
        about = file.metadata
        unpacked = sum(about.row_group(group).total_byte_size for group in range(about.num_row_groups))
        limits.check(unpacked, limits.UNPACKED_BYTES, f"{path.name} unpacks to", "bytes")
        limits.check(about.num_rows, limits.ROWS, f"{path.name} has", "rows")
        rows = next(file.iter_batches(most_rows)) if most_rows and about.num_rows else file.read()
    # Arrow types keep large integer ids exact beside missing ones.
    return rows.to_pandas(types_mapper=pd.ArrowDtype)


def read_sheet(path: Path, options: ReadOptions, sheet_option: str, most_rows: int | None) -> Batch:
    """The sheet that `sheet_option` names, or else the only one that looks like a table."""
    sheet = getattr(options, sheet_option)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        limits.check(unpacked, limits.UNPACKED_BYTES, f"{path.name} unpacks to", "bytes")
    with path.open("rb") as file:
        workbook = CalamineWorkbook.from_filelike(file)
    names = workbook.sheet_names if sheet is None else [n for n in workbook.sheet_names if n == sheet]
    sheets = (workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names)
    filled = [found for found in sheets if found.height]
    filled = [found for found in filled if _has_header(found, options)] or filled
    if len(filled) != 1:
        raise EcfError(
            f"{path.name} has the sheets {', '.join(map(repr, workbook.sheet_names))}. "
            f"Name one that holds the table with {flag(sheet_option)}."
        )
    rows = filled[0].to_python(skip_empty_area=False, nrows=most_rows)
    cells = pa.array([[cell_text(cell) for cell in row] for row in rows], ROW)
    return cells, np.arange(1, len(rows) + 1, dtype=np.int32)


def _has_header(sheet: CalamineSheet, options: ReadOptions) -> bool:
    top = sheet.to_python(nrows=HEADER_SEARCH_ROWS)
    return any(is_header([str(cell) for cell in row], options) for row in top)
