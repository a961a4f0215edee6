"""Ids are text, compared exactly: 007 is not 7."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.reading.table import SPREADSHEET_ERRORS, Table
from ecf_core.errors import EcfError

NO_ID = -1


def read_ids(table: Table, column: str) -> tuple[pd.Index, NDArray[np.int32]]:
    """The sorted ids, and each row's number among them, or NO_ID for an empty cell or a failed formula."""
    texts, codes = table.distinct(column)
    if (rounded := texts.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d\d")).any():
        raise EcfError(
            f"{table.cite(column, rounded[codes])} under {column!r}: an id was stored as a rounded "
            "number, so different ids may have merged. Export that column as text."
        )
    # One missing id makes pandas write a whole column of integers as 1.0, 2.0...
    if texts.str.fullmatch(r"(\d+\.0)?").all():
        texts = texts.str.removesuffix(".0")
    ids = texts[~texts.isin(["", *SPREADSHEET_ERRORS])].sort_values()
    return ids, ids.get_indexer(texts).astype(np.int32)[codes]
