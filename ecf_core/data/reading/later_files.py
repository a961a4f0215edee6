"""Reads more files with the choices by which a data set's first ones were read."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from ecf_core.data.catalogue import Catalogue
from ecf_core.data.dataset import Dataset
from ecf_core.data.lookups import is_among
from ecf_core.data.reading.catalogue import read_items_file
from ecf_core.data.reading.columns import columns_called, require_column
from ecf_core.data.reading.ids import without_zeros
from ecf_core.data.reading.join import best_match
from ecf_core.data.reading.names import RATINGS, plain
from ecf_core.data.reading.options import NO_COLUMN, ReadOptions
from ecf_core.data.reading.read import Reading, read_tables
from ecf_core.data.reading.sources import opened
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.report import Report
from ecf_core.errors import EcfError

_ENOUGH_IDS = 20
_VALUE_OPTIONS = ("value_kind", "min_rating", "unrated")


def read_later_rows(table: Table, data: Dataset, given: ReadOptions) -> Reading:
    report = data.report
    has_items_file = "catalogue_item_column" in report.columns
    options = _earlier_options(table, report, leaving=report.item_headings if has_items_file else ())
    options.setdefault("tags_column", [NO_COLUMN])
    options.setdefault("blank_ids", "skip")
    if has_items_file:
        options.setdefault("title_column", NO_COLUMN)
    if data.like_times is None:
        options["time_column"] = NO_COLUMN
    if ("min_rating" not in options and "value_column" not in options) or given.value_column == NO_COLUMN:
        options = {option: value for option, value in options.items() if option not in _VALUE_OPTIONS}
    elif "value_column" not in options and not _has_ratings(table):
        options["value_column"] = report.columns["value_column"]  # to be refused by name
    chosen = _with_given(options, given)
    found = read_tables(table, None, chosen, report)
    log = found.interactions.log
    _check_zeros(log.item_ids, table.name, data, chosen)
    is_strange = not (is_among(log.item_ids, data.items).any() or is_among(log.user_ids, data.users).any())
    if is_strange and len(log.item_ids) >= _ENOUGH_IDS:
        raise EcfError(
            f"No user and no item in {table.name} ({listed(log.item_ids, 3)}) is in the run "
            f"({listed(data.items, 3)}). Check the file, or train a new run on it."
        )
    if not len(log.rows):
        reasons = ", or ".join(problem.reason for problem in table.problems)
        raise EcfError(f"No row of {table.name} can be used: they have {reasons}. Check its columns.")
    if has_items_file:
        found.catalogue = replace(found.catalogue, cells=found.catalogue.cells[[]])
    return found


def read_later_items(table: Table, data: Dataset, given: ReadOptions) -> Catalogue:
    """The file may hold new items alone."""
    table.require_rows()
    options = _with_given(_earlier_options(table, data.report), given)
    if options.catalogue_item_column:
        column = require_column(table, "catalogue_item_column", options)
    else:
        ids = {data.report.columns.get("item_column", "item"): data.items[data.popularity > 0]}
        column = best_match("the run", [ids], table, options)[1]
    catalogue = read_items_file(table, column, options, data.report.tag_columns)
    _check_zeros(catalogue.ids, table.name, data, options)
    return catalogue


def read_kept_items(data: Dataset) -> Catalogue:
    assert data.original_items
    original, form = data.original_items, data.original_items.form
    opening = ReadOptions(
        **data.report.options
        | {"items_encoding": form.encoding, "items_separator": form.separator, "items_sheet": form.sheet}
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, Path(original.name).name)).write_bytes(original.content)
        with opened(path, opening, "items") as table:
            return read_later_items(table, data, ReadOptions())


def _earlier_options(table: Table, report: Report, leaving: tuple[str, ...] = ()) -> dict[str, Any]:
    """A column that this table does not have is looked for afresh."""

    def has(option: str, column: str) -> bool:
        is_left = option in ("title_column", "tags_column") and column in leaving
        return column == NO_COLUMN or (bool(columns_called(table, column)) and not is_left)

    options = report.options | report.columns | report.resolved
    tags = [cell for form in report.tag_columns if form.form != "flag" for cell in form.cells or [form.name]]
    named = report.options.get("tags_column") or ([] if len(tags) < len(report.tag_columns) else tags)
    options["tags_column"] = [column for column in named if has("tags_column", column)]
    return {
        option: value
        for option, value in options.items()
        if value != [] and (not option.endswith("_column") or isinstance(value, list) or has(option, value))
    }


def _with_given(options: dict[str, Any], given: ReadOptions) -> ReadOptions:
    weights = {"event_weights": options.get("event_weights", {}) | (given.event_weights or {})}
    return ReadOptions(**options | given.model_dump(exclude_defaults=True) | weights)


def _has_ratings(table: Table) -> bool:
    return any(plain(column) in RATINGS for column in table.columns)


def _check_zeros(ids: pd.Index, name: str, data: Dataset, options: ReadOptions) -> None:
    strangers = ids[~is_among(ids, data.items)]
    absent = data.items[~is_among(data.items, ids)]
    twins = strangers[is_among(without_zeros(strangers), without_zeros(absent))]
    if len(twins) > 0.01 * len(ids) and not options.leading_zeros:
        raise EcfError(
            f"Ids in {name} ({listed(twins, 3)}) differ from the run's in leading zeros, which a spreadsheet "
            'may have dropped. Export them as text, or set `leading_zeros="keep"` if they are other items.'
        )
