"""The user's items file, or their items as a table, with the tags that were added to a data set."""

from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ecf_core.data.dataset import Dataset
from ecf_core.data.original_items import OriginalItems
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
    items_by_tag = defaultdict(list)
    for item, tag in pairs:
        items_by_tag[tag].append(item)
    holders = data.item_tags.T.tocsr()
    for tag, items in items_by_tag.items():
        column, typed, headings = data.tag_column(tag), data.tag_as_typed(tag), _headings(data, tag)
        others = data.items[holders[[data.tag_number(tag)]].indices].difference(items)
        cells = (editor.get(line, h) for item in others for line in lines.get(item, []) for h in headings)
        example = next((cell for cell in cells if cell and not is_blank(cell)), typed)
        has_a_row_for_each_tag = (
            column.form == "value" and not column.cells and len(lines) < len(original.rows)
        )
        for item in items:
            line = lines[item][0]
            heading = next((h for h in headings if is_blank(editor.get(line, h))), headings[-1])
            cell = editor.get(line, heading)
            if has_a_row_for_each_tag and not is_blank(cell):
                editor.add_row(lines[item][-1], heading, with_tag(None, typed, column, example))
            else:
                editor.put(line, heading, with_tag(cell, typed, column, example))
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
    """The run's items under the file's own headings, in its order of columns."""
    report, others = data.report, data.other_columns
    table = {} if others is None else {name: cells.to_numpy() for name, cells in others.items()}
    parts = [(report.columns.get("catalogue_item_column", ""), "item", data.items)]
    if "title_column" in report.columns or not report.item_headings:
        parts.append((report.columns.get("title_column", ""), "title", data.titles))
    for heading, usual, cells in parts:
        table[_free_heading(heading, usual, table)] = cells
    for column in report.tag_columns:
        if column.name in table and len(report.tag_columns) > 1:
            table[column.name] = _tag_cells(data, column, table[column.name].tolist())
        else:
            typed = None if data.tag_cells is None else data.tag_cells.tolist()
            table[_free_heading(column.name, "tags", table)] = _tag_cells(data, column, typed)
    places = {heading: place for place, heading in enumerate(report.item_headings)}
    return pd.DataFrame(table)[sorted(table, key=lambda heading: places.get(heading, len(places)))]


def _free_heading(heading: str, usual: str, table: dict[str, object]) -> str:
    if not heading or heading.isdigit():  # a file without a header has only numbers
        heading = usual
    if heading in table:
        table[f"{heading} (original)"] = table[heading]
    return heading


def _tag_cells(data: Dataset, column: TagColumn, typed: list[str] | None) -> list[str] | list[list[str]]:
    """Cells stay as typed where the run has them, with the added tags at the end. Others become lists."""
    own = {tag: data.tag_as_typed(tag) for tag in data.tags[data.own_tags.sources == column.name]}
    if typed is None:
        return [[own[tag] for tag in tags if tag in own] for tags in data.tag_lists]
    example = max(typed, key=len)
    for item, tag in data.report.added_tags:
        if tag in own:
            number = data.item_number(item)
            typed[number] = with_tag(typed[number], own[tag], column, example)
    return typed
