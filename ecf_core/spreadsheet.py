"""CSV in which text stays text when a spreadsheet opens it."""

import re
from collections.abc import Callable

import pandas as pd

# A spreadsheet runs a cell that starts with one of these, unless the cell is just a negative number.
_FORMULA = re.compile(r"\s*[=+@]|\s*-(?!\d+(\.\d+)?$)")


def guarded(value: object) -> str:
    """Lists are joined by a bar, and an apostrophe goes before anything that looks like a formula."""
    text = "|".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def to_csv(table: pd.DataFrame, on_note: Callable[[str], object] | None = None) -> str:
    """With every cell `guarded`. `on_note` is told if that changed any."""
    changed: list[str] = []

    def cell(value: object) -> str:
        text = guarded(value)
        if text != value and text != unguarded(text):
            changed.append(text[1:])
        return text

    safe = table.set_axis([cell(name) for name in table], axis=1)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[column] = safe[column].map(cell, na_action="ignore")
    if changed and on_note:
        cells = "1 cell" if len(changed) == 1 else f"{len(changed):,} cells"
        on_note(
            f"Note: CSV has an apostrophe before {cells} that a spreadsheet would run as a formula, "
            f"such as {changed[0][:60]!r}. JSON, JSON lines and Parquet are exact."
        )
    return safe.to_csv(index=False, lineterminator="\n")
