"""The user's items file, or their items as a table, with the tags that were added to a data set."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import pandas as pd

from ecf_core.arrays import row_entries
from ecf_core.data.dataset import Dataset
from ecf_core.data.original_items import OriginalItems
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.sources import opened
from ecf_core.data.reading.tags import tags_in_cells
from ecf_core.data.report import TagColumn
from ecf_core.spreadsheet import to_csv
from ecf_core.tags.cell_editors import Editor, JsonEditor, ParquetEditor, TextEditor
from ecf_core.tags.tag_cells import is_blank, with_tag
from ecf_core.tags.workbook_editor import WorkbookEditor, is_xlsx

_EDITORS: dict[str, Callable[[OriginalItems], Editor]] = {
    "text": TextEditor,
    "json": JsonEditor,
    "parquet": ParquetEditor,
    "workbook": WorkbookEditor,
}


class CorrectedFile(NamedTuple):
    name: str
    content: bytes


def corrected_name(data: Dataset) -> str:
    return f"corrected-{Path(original.name).name if (original := _editable(data)) else 'items.csv'}"


def corrected_file(data: Dataset) -> CorrectedFile:
    if not (original := _editable(data)):
        return CorrectedFile(corrected_name(data), to_csv(items_table(data)).encode())
    if not (pairs := _placeable(data, original)):
        return CorrectedFile(corrected_name(data), original.content)
    editor = _EDITORS[original.form.kind](original)
    lines = defaultdict(list)
    for item, line in zip(original.rows["item"].tolist(), original.rows["line"].tolist(), strict=True):
        lines[item].append(line)
    holders, added, examples = data.item_tags.T.tocsr(), set(pairs), {}
    for item, tag in pairs:
        column, headings = data.tag_column(tag), _headings(data, tag)
        if tag not in examples:
            others = (
                i for i in data.items[row_entries(holders, data.tag_number(tag))] if (i, tag) not in added
            )
            cells = (editor.get(line, h) for i in others for line in lines.get(i, []) for h in headings)
            examples[tag] = next((cell for cell in cells if cell and not is_blank(cell)), tag)
        line = next((at for at in lines[item] if not is_blank(editor.get(at, headings[0]))), lines[item][0])
        heading = next((h for h in headings if is_blank(editor.get(line, h))), headings[-1])
        cell, write, new = editor.get(line, heading), editor.put, [tag]
        if is_blank(cell) and not column.cells:
            # A variant's blank cell stands for the tags above it, which it must not lose.
            own = data.tag_lists[data.item_number(item)]
            new[:0] = [t for t in own if (item, t) not in added and data.tag_column(t) == column]
        elif (
            column.form == "value" and not column.cells and len(lines) < len(original.rows)
        ):  # a row for each tag
            cell, write, line = None, editor.add_row, lines[item][-1]
        for name in new:
            cell = with_tag(cell, data.tag_as_typed(name), column, examples[tag])
        write(line, heading, cell)
    return CorrectedFile(corrected_name(data), editor.content())


def corrected_remarks(data: Dataset) -> list[str]:
    """What a reader of the corrected file could miss."""
    if not (original := _editable(data)):
        return [
            "This run holds no items file that can be edited, so the corrected file is a table of its "
            f"{len(data.items):,} items. Train from a CSV, JSON, Parquet or .xlsx file to get that back."
        ]
    if left_out := len(data.report.added_tags) - len(_placeable(data, original)):
        return [
            f"Accepted tags left out, because {original.name} has no row or column for them: {left_out:,}. "
            "Add those to the file, and train on it again."
        ]
    return []


def _editable(data: Dataset) -> OriginalItems | None:
    original = data.original_items
    return (
        None if original and original.form.kind == "workbook" and not is_xlsx(original.content) else original
    )


def _placeable(data: Dataset, original: OriginalItems) -> list[tuple[str, str]]:
    listed, pairs = set(original.rows["item"].tolist()), data.report.added_tags
    tags = {tag for tag in {tag for _, tag in pairs} if _headings(data, tag)[0] in original.form.positions}
    return [(item, tag) for item, tag in pairs if item in listed and tag in tags]


def _headings(data: Dataset, tag: str) -> tuple[str, ...]:
    column = data.tag_column(tag)
    return (data.tag_as_typed(tag),) if column.form == "flag" else column.cells or (column.name,)


def items_table(data: Dataset) -> pd.DataFrame:
    """The corrected file's rows as text or, without one, the run's items under the user's headings."""
    if original := _editable(data):
        with TemporaryDirectory() as scratch:
            (path := Path(scratch, "items")).write_bytes(corrected_file(data).content)
            options = ReadOptions(**data.report.options | {"items_encoding": original.form.encoding})
            with opened(path, options, "items") as table:
                return pd.DataFrame({column: table.texts(column) for column in table.columns})
    report, others = data.report, data.other_columns
    cells: dict[str, Any] = {} if others is None else others.to_dict("list")
    parts = [(report.columns.get("catalogue_item_column", ""), "item", data.items)]
    if "title_column" in report.columns or not report.item_headings:
        parts.append((report.columns.get("title_column", ""), "title", data.given_titles))
    for column in report.tag_columns:
        typed = cells.pop(column.name, None) if data.tag_cells is None else data.tag_cells.tolist()
        parts.append((column.name, "tags", _tag_cells(data, column, typed or [""] * len(data.items))))
        cells = {heading: values for heading, values in cells.items() if heading not in column.cells}
    for given, usual, values in parts:
        heading = given if given and not given.isdigit() else usual  # without a header there are only numbers
        if heading in cells:
            cells[f"{heading} (original)"] = cells[heading]
        cells[heading] = values
    order = [*report.item_headings, "title"]
    places = {"item": -1} | {heading: order.index(heading) for heading in order}
    return pd.DataFrame(cells)[sorted(cells, key=lambda heading: places.get(heading, len(places)))]


def _tag_cells(data: Dataset, column: TagColumn, typed: list[str]) -> list[str]:
    """Each item's cell as typed, and at its end the tags that it does not hold."""
    own = {tag: data.tag_as_typed(tag) for tag in data.tags[data.own_tags.sources == column.name]}
    if column.form == "flag":
        return [str(int(any(tag in own for tag in tags))) for tags in data.tag_lists]
    find, example, cells = cache(data.find_tag), max(typed, key=len), []
    for cell, held, tags in zip(typed, tags_in_cells(typed, column), data.tag_lists, strict=True):
        numbers = {find(name) for tag in held for name in (tag, f"{tag} ({column.name})")}
        for tag in tags:
            if tag in own and find(tag) not in numbers:
                cell = with_tag(cell, own[tag], column, example)
        cells.append(cell)
    return cells
