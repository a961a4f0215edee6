"""Change single cells of an items file and leave the rest of it as it is. A row goes by its `line`."""

import codecs
import io
import json
import re
from typing import Any, Protocol

import pyarrow as pa
import pyarrow.parquet as pq

from ecf_core.data.original_items import OriginalItems


class Editor(Protocol):
    def get(self, line: int, heading: str) -> Any: ...

    def put(self, line: int, heading: str, value: Any) -> None: ...

    def add_row(self, line: int, heading: str, value: Any) -> None:
        """A copy of a row with one cell changed."""

    def content(self) -> bytes: ...


class _Spliced:
    """Text in which some rows are replaced, and others are put after them."""

    def __init__(self, original: OriginalItems) -> None:
        self.form = original.form
        # With these codecs a byte-order mark stays in the text, and so is written back.
        marks = {codecs.BOM_UTF8: "utf_8", codecs.BOM_UTF16_LE: "utf_16_le", codecs.BOM_UTF16_BE: "utf_16_be"}
        marked = (codec for mark, codec in marks.items() if original.content.startswith(mark))
        self.codec = next(marked, self.form.encoding.removesuffix("_sig").removesuffix("-sig"))
        self.text = original.content.decode(self.codec, "surrogateescape")
        self.newline = (re.search(r"\r\n?|\n", self.text) or "\n")[0]

    def spliced(self, rows: dict[tuple[int, int], str]) -> bytes:
        pieces, done = [], 0
        for (start, end), row in sorted(rows.items()):
            pieces += [self.text[done:start], row]
            done = end
        return "".join([*pieces, self.text[done:]]).encode(self.codec, "surrogateescape")


class TextEditor(_Spliced):
    def __init__(self, original: OriginalItems) -> None:
        super().__init__(original)
        self.starts = [0, 0, *(found.end() for found in re.finditer(r"\r\n?|\n", self.text))]
        inside = {"doubled": r'(?:[^"]|"")*+', "backslash": r'(?:[^"\\]|\\.|"")*+', "none": "(?!)"}
        plain = rf"(?:(?!{re.escape(self.form.separator)})[^\r\n])*"
        self.cell = re.compile(rf'( *)(?:"({inside[self.form.quoting]})")?({plain})', re.DOTALL)
        self.rows: dict[int, list[list[str]]] = {}  # each edited row's cells as written, and then its copies'
        self.ends: dict[int, int] = {}

    def get(self, line: int, heading: str) -> str:
        cells, place = self._row(line)[0], self.form.positions[heading]
        found = self.cell.match(cells[place] if place < len(cells) else "")
        assert found
        escape = r'\\(["\\])|"(")' if self.form.quoting == "backslash" else '"(")'
        return re.sub(escape, lambda pair: pair[0][1], found[2] or "") + found[3]

    def put(self, line: int, heading: str, value: str) -> None:
        self._write(self._row(line)[0], heading, value)

    def add_row(self, line: int, heading: str, value: str) -> None:
        rows = self._row(line)
        rows.append(rows[0].copy())
        self._write(rows[-1], heading, value)

    def content(self) -> bytes:
        return self.spliced(
            {
                (self.starts[line], self.ends[line]): self.newline.join(map(self.form.separator.join, rows))
                for line, rows in self.rows.items()
            }
        )

    def _row(self, line: int) -> list[list[str]]:
        if line not in self.rows:
            cells, start = [], self.starts[line]
            while found := self.cell.match(self.text, start):
                cells.append(found[0])
                start = found.end() + len(self.form.separator)
                if not self.text.startswith(self.form.separator, found.end()):
                    self.rows[line], self.ends[line] = [cells], found.end()
                    break
        return self.rows[line]

    def _write(self, cells: list[str], heading: str, value: str) -> None:
        place, form = self.form.positions[heading], self.form
        cells += [""] * (place + 1 - len(cells))
        found = self.cell.match(cells[place])
        assert found
        needs_quotes = form.separator in value or re.search('["\r\n]', value)
        if form.quoting != "none" and (found[2] is not None or needs_quotes):
            escaped = (
                re.sub(r'["\\]', r"\\\g<0>", value)
                if form.quoting == "backslash"
                else value.replace('"', '""')
            )
            cells[place] = f'{found[1] if found[2] is not None else ""}"{escaped}"'
        else:
            cells[place] = found[1] + value


class JsonEditor(_Spliced):
    """A record on each line, or an array of them."""

    def __init__(self, original: OriginalItems) -> None:
        super().__init__(original)
        self.records: list[tuple[int, int, dict[str, Any]]] = []
        end, decoder = 0, json.JSONDecoder()
        while (start := self.text.find("{", end)) >= 0:
            record, end = decoder.raw_decode(self.text, start)
            self.records.append((start, end, record))
        self.rows: dict[int, list[dict[str, Any]]] = {}

    def get(self, line: int, heading: str) -> Any:
        return self.records[line - 1][2].get(heading)

    def put(self, line: int, heading: str, value: Any) -> None:
        self._row(line)[0][heading] = value

    def add_row(self, line: int, heading: str, value: Any) -> None:
        self._row(line).append(self._row(line)[0] | {heading: value})

    def content(self) -> bytes:
        gap = "," * self.text.lstrip("\ufeff \t\r\n").startswith("[") + self.newline
        return self.spliced(
            {
                self.records[line - 1][:2]: gap.join(json.dumps(row, ensure_ascii=False) for row in rows)
                for line, rows in self.rows.items()
            }
        )

    def _row(self, line: int) -> list[dict[str, Any]]:
        return self.rows.setdefault(line, [self.records[line - 1][2]])


class ParquetEditor:
    def __init__(self, original: OriginalItems) -> None:
        self.table, self.positions = pq.read_table(io.BytesIO(original.content)), original.form.positions
        self.cells: dict[int, list[Any]] = {}  # the columns that were touched
        self.copies: list[tuple[int, int, Any]] = []

    def get(self, line: int, heading: str) -> Any:
        return self._column(heading)[line - 1]

    def put(self, line: int, heading: str, value: Any) -> None:
        self._column(heading)[line - 1] = value

    def add_row(self, line: int, heading: str, value: Any) -> None:
        self._column(heading)
        self.copies.append((line - 1, self.positions[heading], value))

    def content(self) -> bytes:
        table = pa.concat_tables([self.table, *(self.table.slice(row, 1) for row, *_ in self.copies)])
        for place, cells in self.cells.items():
            copies = [value if at == place else cells[row] for row, at, value in self.copies]
            field = table.field(place)
            table = table.set_column(place, field, pa.array(cells + copies, field.type))
        pq.write_table(table, file := io.BytesIO())
        return file.getvalue()

    def _column(self, heading: str) -> list[Any]:
        if (place := self.positions[heading]) not in self.cells:
            self.cells[place] = self.table.column(place).to_pylist()
        return self.cells[place]
