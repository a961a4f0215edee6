"""The items table as one row for each item, with its title and tags."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ecf_core.data.reading.columns import find_column, require_column
from ecf_core.data.reading.ids import NO_ID, read_ids
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.data.reading.tags import tags_in_column, tags_in_flags, unify_spellings


@dataclass(frozen=True)
class Catalogue:
    ids: pd.Index  # sorted
    titles: pd.Series  # by id; empty where there is none
    tags: pd.DataFrame  # distinct pairs of `item` (a number into ids) and `tag`
    other_columns: pd.DataFrame  # by id
    columns: dict[str, str]
    tag_cells: pd.Series  # by id, as typed
    tag_joiner: str | None  # None if the cells do not hold all of an item's tags as joined text


def read_catalogue(table: Table, options: ReadOptions, item_column: str) -> Catalogue:
    """`item_column` is what the interactions call their item ids: the items table often does the same."""
    prefer = None if item_column.isdigit() else item_column
    item = require_column(table, "catalogue_item_column", options, prefer=prefer)
    table.require_rows()
    tags = find_column(table, "tags_column", options, taken=[item, options.title_column or ""])
    title = find_column(table, "title_column", options, taken=[item, tags or ""])
    rest = [column for column in table.columns if column not in (item, title, tags)]
    ids, items = read_ids(table, item)
    table.report("no item id", table.lines[items == NO_ID])

    if tags:
        (pairs, joiner), flags = tags_in_column(table, tags, options), list[str]()
    else:
        (pairs, flags), joiner = tags_in_flags(table, rest), None
    pairs = pd.DataFrame({"item": items[pairs["row"]], "tag": pairs["tag"]})
    pairs = pairs[pairs["item"] != NO_ID].drop_duplicates()
    pairs = pairs.assign(tag=unify_spellings(pairs["tag"])).drop_duplicates()

    repeats = pd.Series(items).duplicated().to_numpy() & (items != NO_ID)
    table.report("repeats an item, so its tags are pooled", table.lines[repeats])
    frame = table.to_frame()
    others = {column: _one_for_each(frame[column], items, ids) for column in rest if column not in flags}
    titles = _one_for_each(frame[title], items, ids) if title else pd.Series("", ids, dtype=str)
    roles = {"catalogue_item_column": item, "title_column": title, "tags_column": tags}
    columns = {option: column for option, column in roles.items() if column}
    cells = _one_for_each(frame[tags], items, ids).iloc[pairs["item"].unique()] if tags else titles[:0]
    return Catalogue(
        ids, titles, pairs, pd.DataFrame(others, ids), columns, cells, None if repeats.any() else joiner
    )


def _one_for_each(cells: pd.Series, items: np.ndarray, ids: pd.Index) -> pd.Series:
    """Where an item's rows disagree, the first text in sorted order wins, whatever the order of the rows."""
    filled = cells.set_axis(items)[(cells != "").to_numpy()].sort_values()
    return filled[~filled.index.duplicated()].reindex(range(len(ids)), fill_value="").set_axis(ids)
