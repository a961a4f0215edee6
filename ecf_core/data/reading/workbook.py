"""A sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook

from ecf_core.data.original_items import FileForm
from ecf_core.data.reading.header import HEADER_SEARCH_ROWS, find_header, to_table
from ecf_core.data.reading.names import is_header, is_usual_name
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.reading.text_file import padded_columns
from ecf_core.data.reading.typed_file import cell_text

_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>.*?</(?:\w+:)?c>', re.DOTALL)
_FAR_ROWS, _FAR_COLUMNS = 5000, 200


def read_sheet(path: Path, name: str, options: ReadOptions, option: str, most_rows: int | None) -> Table:
    """The sheet that `option` names, or else the only one that looks like the table."""
    content, strays = _without_strays(path)
    workbook = CalamineWorkbook.from_filelike(content)
    has_merges = b"opendocument" not in content.getbuffer()[:99].tobytes()
    wanted = getattr(options, option)
    names = [sheet for sheet in workbook.sheet_names if wanted in (None, sheet)]
    sheets = (workbook.get_sheet_by_name(sheet, load_merged_cells=has_merges) for sheet in names)
    filled = [sheet for sheet in sheets if sheet.height]
    tables = [sheet for sheet in filled if _header(sheet, options)] or filled
    with_users = [
        s for s in tables if any(is_usual_name(cell, "user_column") for cell in _header(s, options))
    ]
    fitting = with_users if option == "sheet" else [sheet for sheet in tables if sheet not in with_users]
    if len(found := fitting or tables) != 1:
        message = (
            f"{name} has the sheets {listed(workbook.sheet_names)}. Name the one to read with `{option}`."
        )
        raise Question(message, option, workbook.sheet_names)
    sheet = found[0]
    rows = [list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False, nrows=most_rows)]
    start, header = find_header(name, rows[:HEADER_SEARCH_ROWS], options)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else ():
        for row in rows[top + 1 : bottom + 1] if top >= start and left < len(header) else ():
            row[left] = rows[top][left]
    lines = np.arange(start + 1, len(rows) + 1, dtype=np.int32)
    form = FileForm(kind="workbook", sheet=sheet.name)
    table = to_table(name, header, padded_columns(rows[start:], len(header)), lines, form)
    if strays:
        table.notes.append(f"Cells of {name} that lie far from the rest are left out: {listed(strays)}.")
    return table


def _header(sheet: CalamineSheet, options: ReadOptions) -> list[str]:
    top = ([str(cell) for cell in row] for row in sheet.to_python(nrows=HEADER_SEARCH_ROWS))
    return next((row for row in top if is_header(row, options)), [])


def _without_strays(path: Path) -> tuple[io.BytesIO, list[str]]:
    """The parser holds every cell up to the farthest, so one typed in a far corner would fill the memory."""
    copy, strays = io.BytesIO(), list[str]()
    if not zipfile.is_zipfile(path):
        return io.BytesIO(path.read_bytes()), strays
    with zipfile.ZipFile(path) as archive, zipfile.ZipFile(copy, "w") as out:
        for member in archive.namelist():
            content = archive.read(member)
            out.writestr(member, _near_cells(content, strays) if "worksheets/" in member else content)
    return io.BytesIO(copy.getvalue()), strays


def _near_cells(sheet: bytes, strays: list[str]) -> bytes:
    places = _CELL.findall(sheet)
    columns, rows = {column for column, _ in places}, {row for _, row in places}
    far_rows = {row for row in rows if int(row) > 4 * len(rows) + _FAR_ROWS}
    far_columns = {column for column in columns if _column_number(column) > len(columns) + _FAR_COLUMNS}

    def near(cell: re.Match[bytes]) -> bytes:
        if cell[1] not in far_columns and cell[2] not in far_rows:
            return cell[0]
        strays.append((cell[1] + cell[2]).decode())
        return b""

    return _CELL.sub(near, sheet) if far_rows or far_columns else sheet


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
