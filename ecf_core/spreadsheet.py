"""CSV in which text stays text when a spreadsheet opens it."""

import re

import pandas as pd

# A spreadsheet runs a cell that starts with one of these, unless the cell is just a negative number.
_FORMULA = re.compile(r"\s*[=+@]|\s*-(?!\d+(\.\d+)?$)")


def to_csv(table: pd.DataFrame) -> str:
    """Lists are joined by a bar, and an apostrophe goes before anything that looks like a formula."""
    safe = table.rename(columns=_cell)
    for column in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[column] = safe[column].map(_cell, na_action="ignore")
    return safe.to_csv(index=False, lineterminator="\n")


def _cell(value: object) -> str:
    text = "|".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    return f"'{text}" if _FORMULA.match(text) else text
