"""The way in for a user's own files."""

from pathlib import Path
from typing import Any

import pandas as pd

from ecf_core.data.dataset import UNNAMED, Dataset
from ecf_core.data.reading.build import build_dataset
from ecf_core.data.reading.columns import HEADER_SEARCH_ROWS
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.sources import Source, open_table


def read_dataset(interactions: Source, items: Source, **options: Any) -> Dataset:
    """Reads who liked what, and the items' titles and tags. `options` are the fields of `ReadOptions`."""
    chosen = ReadOptions(**options)
    items_table = open_table(items, chosen, is_items=True)  # first, as it is small and may be missing
    table = open_table(interactions, chosen)
    stem = UNNAMED if isinstance(interactions, pd.DataFrame) else Path(table.name.removesuffix(".gz")).stem
    return build_dataset(chosen.name or stem, table, items_table, chosen)


def preview(path: Source, rows: int = 20, *, is_items: bool = False, **options: Any) -> pd.DataFrame:
    """The first rows as text, as `read_dataset` parses them. `is_items` picks a workbook's `items_sheet`."""
    table = open_table(path, ReadOptions(**options), is_items, most_rows=2 * rows + HEADER_SEARCH_ROWS)
    return table.to_frame().head(rows)
