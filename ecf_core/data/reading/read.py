"""The way in for a user's own files."""

from contextlib import ExitStack
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ecf_core.data.build import build_dataset
from ecf_core.data.catalogue import Catalogue
from ecf_core.data.dataset import UNNAMED, Dataset
from ecf_core.data.events import DISLIKE
from ecf_core.data.reading.catalogue import read_items_file, read_items_in_rows
from ecf_core.data.reading.columns import columns_called, free_columns, require_column
from ecf_core.data.reading.header import HEADER_SEARCH_ROWS
from ecf_core.data.reading.interactions import Interactions, read_interactions
from ecf_core.data.reading.join import joining_columns
from ecf_core.data.reading.names import has_word, is_usual_name
from ecf_core.data.reading.options import NO_COLUMN, ReadOptions
from ecf_core.data.reading.roles import find_roles
from ecf_core.data.reading.sources import TableSource, opened, plain_name
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.report import Report
from ecf_core.data.tag_edits import with_tag_edits
from ecf_core.errors import EcfError


@dataclass
class Reading:
    """What the tables hold, before repeats, returns and filters are settled."""

    interactions: Interactions
    catalogue: Catalogue
    report: Report


def read_dataset(interactions: TableSource, items: TableSource | None = None, **options: Any) -> Dataset:
    """Reads who liked what, and the items' titles and tags, from one table or two.

    `options` are the fields of `ReadOptions`.
    """
    chosen = ReadOptions(**options)
    with ExitStack() as stack:
        # The items first, as they are few and may be missing.
        items_table = None if items is None else stack.enter_context(opened(items, chosen, "items"))
        table = stack.enter_context(opened(interactions, chosen))
        if items_table and _is_same_table(table, items_table):
            items_table = None  # the order lines twice: their buyers must not become columns of the items
        found = read_tables(table, items_table, chosen, Report())
    name = chosen.name or (
        Path(plain_name(table.name)).stem if isinstance(interactions, str | PathLike) else UNNAMED
    )
    logs = [found.interactions.log]
    dated, catalogue, report = found.interactions.dated, found.catalogue, found.report
    del found  # so that the rows are held once, not twice, while they are sorted
    data = build_dataset(name, logs.pop(), dated, catalogue, report)
    return with_tag_edits(data, chosen.tag_edits) if chosen.tag_edits else data


def preview(path: TableSource, rows: int = 20, *, is_items: bool = False, **options: Any) -> pd.DataFrame:
    """The first rows as text, as `read_dataset` parses them. `is_items` picks a workbook's `items_sheet`."""
    with opened(
        path, ReadOptions(**options), "items" if is_items else "interactions", 2 * rows + HEADER_SEARCH_ROWS
    ) as table:
        return pd.DataFrame({column: table.sample(column).head(rows) for column in table.columns})


def read_tables(table: Table, items: Table | None, options: ReadOptions, earlier: Report) -> Reading:
    """`earlier` is empty, or tells how the first files of the same data were read."""
    if items:
        _refuse_swapped(table, items, options)
    user = require_column(table, "user_column", options, taken=[options.item_column])
    table.require_rows()
    if items:
        items.require_rows()
        item, items_column = joining_columns(table, items, options, user)
    else:
        item = require_column(table, "item_column", options, taken=[user])
    if user == item:
        raise EcfError(f"`user_column` and `item_column` both name {user!r}. Change one.")
    roles = find_roles(table, options, user, item, earlier.unused_columns)
    if items:
        catalogue = _from_both(table, roles, items, items_column, options)
    else:
        catalogue = read_items_in_rows(table, roles, options, earlier.tag_columns)
    used = [*roles.values(), *([] if items else catalogue.cells)]
    if unused := free_columns(table, [*used, catalogue.title_column]):
        table.notes.append(f"Columns of {table.name} that are not used: {listed(unused)}.")
    for column in free_columns(table, roles.values()):
        if not has_word(column, "time"):  # which may add the time of day to a date
            table.release(column)
    rows = read_interactions(table, roles, options)
    if not items and len(catalogue.ids):  # what only guests bought, or a stock correction, is no item
        log = rows.log
        is_had = np.zeros(len(log.item_ids), bool)
        is_had[log.rows.items[(log.rows.weights > 0) | (log.rows.weights == DISLIKE)]] = True
        catalogue = catalogue.without(log.item_ids[~is_had])

    columns = {option: column for option, column in roles.items() if option in ReadOptions.model_fields}
    tables = [table, *filter(None, [items])]
    report = Report(
        columns=columns,
        options=options.model_dump(exclude_defaults=True, exclude={"tag_edits"}),
        resolved={option: value for option, value in rows.resolved.items() if value},
        unused_columns=tuple(free_columns(table, roles.values())),
        steps=tuple(rows.steps),
        problems=tuple(problem for each in tables for problem in each.problems),
        notes=tuple(note for each in tables for note in each.notes),
        name_was_given=options.name is not None,
    )
    return Reading(rows, catalogue, report)


def _from_both(
    table: Table, roles: dict[str, str], items: Table, column: str, options: ReadOptions
) -> Catalogue:
    """The interactions give the titles if the items file has none, and the named columns that it lacks."""

    def in_rows(name: str | None) -> bool:
        return bool(name and not columns_called(items, name) and columns_called(table, name))

    named = options.tags_column or []
    row_tags, title_in_rows = list(filter(in_rows, named)), in_rows(options.title_column)
    own = {
        "tags_column": [name for name in named if name not in row_tags] or [NO_COLUMN] * bool(named) or None
    }
    own_title = {"title_column": NO_COLUMN} if title_in_rows else {}
    catalogue = read_items_file(items, column, options.model_copy(update=own | own_title))
    wants_title = title_in_rows or not (catalogue.title_column or options.title_column)
    if not (row_tags or (wants_title and free_columns(table, roles.values()))):
        return catalogue
    theirs = {"tags_column": row_tags or [NO_COLUMN]} | ({} if wants_title else {"title_column": NO_COLUMN})
    more = read_items_in_rows(table, roles, options.model_copy(update=theirs))
    return replace(
        catalogue,
        titles=more.titles.reindex(catalogue.ids, fill_value="") if wants_title else catalogue.titles,
        title_column=more.title_column if wants_title else catalogue.title_column,
        tags=pd.concat([catalogue.tags, more.tags]),
        tag_columns=(*catalogue.tag_columns, *more.tag_columns),
    )


def _is_same_table(first: Table, second: Table) -> bool:
    if list(first.columns) != list(second.columns) or len(first.lines) != len(second.lines):
        return False
    return all(first.sample(column).equals(second.sample(column)) for column in first.columns)


def _refuse_swapped(interactions: Table, items: Table, options: ReadOptions) -> None:
    def has(table: Table, option: str) -> bool:
        return any(is_usual_name(column, option) for column in table.columns)

    if has(items, "user_column") and not has(interactions, "user_column") and options.user_column is None:
        raise EcfError(
            f"The two tables look swapped: {interactions.name} has no users, and {items.name} has. "
            "Give who liked what first."
        )
