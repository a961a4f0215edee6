"""Change cells in an .xlsx file's XML. Libraries that rewrite a workbook drop charts and formulas' values."""

import io
import posixpath
import re
import zipfile
from typing import Any
from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

from python_calamine import CalamineWorkbook

from ecf_core.data.original_items import OriginalItems

_WORKBOOK = "xl/workbook.xml"
_ROW, _CELL = (
    re.compile(
        rf"<(?P<prefix>(?:\w+:)?){name}\b(?P<about>[^>]*?)(?:/>|>(?P<body>.*?)</(?P=prefix){name}>)",
        re.DOTALL,
    )
    for name in ("row", "c")
)
_ADDRESS = re.compile(r"""\sr=["']([A-Z]*)(\d+)["']""")


def is_xlsx(content: bytes) -> bool:
    file = io.BytesIO(content)
    return zipfile.is_zipfile(file) and _WORKBOOK in zipfile.ZipFile(file).namelist()


class WorkbookEditor:
    def __init__(self, original: OriginalItems) -> None:
        self.archive, self.form = zipfile.ZipFile(io.BytesIO(original.content)), original.form
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(original.content))
        sheet = workbook.get_sheet_by_name(self.form.sheet, load_merged_cells=False)
        self.values = sheet.to_python(skip_empty_area=False)
        self.edits: dict[int, dict[int, Any]] = {}
        self.copies: list[dict[int, Any]] = []

    def get(self, line: int, heading: str) -> Any:
        return self.values[line - 1][self.form.positions[heading]]

    def put(self, line: int, heading: str, value: Any) -> None:
        place = self.form.positions[heading]
        self.values[line - 1][place] = self.edits.setdefault(line, {})[place] = value

    def add_row(self, line: int, heading: str, value: Any) -> None:
        """At the end, so that no formula's rows move."""
        cells = {place: cell for place, cell in enumerate(self.values[line - 1]) if cell != ""}
        self.copies.append(cells | {self.form.positions[heading]: value})

    def content(self) -> bytes:
        sheet, file = self._sheet_path(), io.BytesIO()
        with zipfile.ZipFile(file, "w") as out:
            for member in self.archive.infolist():
                stored = self.archive.read(member)
                out.writestr(member, self._edited(stored.decode()) if member.filename == sheet else stored)
        return file.getvalue()

    def _sheet_path(self) -> str:
        sheets = fromstring(self.archive.read(_WORKBOOK)).iterfind(".//{*}sheet")
        about = next(sheet.attrib for sheet in sheets if sheet.get("name") == self.form.sheet)
        link = next(value for name, value in about.items() if name.endswith("}id"))
        links = fromstring(self.archive.read("xl/_rels/workbook.xml.rels"))
        target = next(found.attrib["Target"] for found in links if found.get("Id") == link)
        return posixpath.normpath(posixpath.join("/xl", target))[1:]

    def _edited(self, xml: str) -> str:
        pieces, done, line = [], 0, 0
        for row in _ROW.finditer(xml):
            line = int(address[2]) if (address := _ADDRESS.search(row["about"])) else line + 1
            prefix, about = row["prefix"], re.sub(r'\sspans="[^"]*"', "", row["about"])
            edited = line in self.edits and _row(prefix, about, row["body"] or "", line, self.edits[line])
            pieces += [xml[done : row.start()], edited or row[0]]
            done = row.end()
        for number, cells in enumerate(self.copies, line + 1):
            pieces.append(_row(prefix, f' r="{number}"', "", number, cells))
        if self.copies:  # the sheet's stated size is optional, and no longer true
            pieces[0] = re.sub(r"<(\w+:)?dimension\b[^>]*/>", "", pieces[0])
        return "".join([*pieces, xml[done:]])


def _row(prefix: str, about: str, body: str, line: int, edits: dict[int, Any]) -> str:
    cells, place = {}, -1
    for cell in _CELL.finditer(body):
        place = _place(address[1]) if (address := _ADDRESS.search(cell["about"])) else place + 1
        cells[place] = cell[0]
    for place, value in edits.items():
        style = "".join(re.findall(r'\ss="\d+"', cells.get(place, "").partition(">")[0]))
        if isinstance(value, int | float):
            kind, inside = "b" if isinstance(value, bool) else "n", f"<v>{value * 1}</v>"
        else:
            kind, inside = "inlineStr", f'<is><t xml:space="preserve">{escape(str(value))}</t></is>'
        cell_xml = f'<c r="{_letters(place)}{line}"{style} t="{kind}">{inside}</c>'
        cells[place] = re.sub("</?", rf"\g<0>{prefix}", cell_xml)
    return f"<{prefix}row{about}>{''.join(cells[place] for place in sorted(cells))}</{prefix}row>"


def _place(letters: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def _letters(place: int) -> str:
    return (_letters(place // 26 - 1) if place >= 26 else "") + chr(ord("A") + place % 26)
