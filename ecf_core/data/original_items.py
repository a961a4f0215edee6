"""The user's items file as it was given, so that a corrected copy can differ in tag cells alone."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd
from pydantic import BaseModel


class FileForm(BaseModel, frozen=True):
    """How a file was found to be written."""

    kind: Literal["text", "json", "workbook", "parquet"] = "text"
    sheet: str = ""
    encoding: str = "utf_8"
    separator: str = ","
    quoting: Literal["doubled", "backslash", "none"] = "doubled"  # how a cell holds a quote
    positions: dict[str, int] = {}  # each column's place in a row, from 0


@dataclass(frozen=True, eq=False)
class OriginalItems:
    name: str
    content: bytes  # unpacked, if it came compressed
    form: FileForm
    # `item` (its id) and `line` for each row with an id, in the file's order. A line counts from 1, and is
    # where the row starts in a text file, its row in a sheet, or its record in a Parquet or JSON file.
    rows: pd.DataFrame
