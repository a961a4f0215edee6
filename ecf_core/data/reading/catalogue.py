"""Reads the items' titles, tags and other columns: from their own file, or from the interactions' rows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ecf_core.data.catalogue import Catalogue
from ecf_core.data.derived_tags import holds_prices, holds_years
from ecf_core.data.original_items import OriginalItems
from ecf_core.data.reading.columns import find_column, follows, free_columns, usual_columns
from ecf_core.data.reading.ids import NO_ID, continued_rows, read_ids, rows_above
from ecf_core.data.reading.names import has_word, is_usual_name, names_an_id
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.sources import plain_name
from ecf_core.data.reading.table import NOTHING_MARKERS, Codes, Table
from ecf_core.data.reading.tag_columns import (
    DESCRIBING,
    describes_items,
    item_cells,
    named_tag_columns,
    read_flags,
    read_tags,
)
from ecf_core.data.report import TagColumn

_LONGEST_TITLE = 120  # on average; a longer description is prose
_LONGEST_ATTRIBUTE = 400
_ABOUT_ITEMS = f"item product lineitem image {DESCRIBING}"


def read_items_file(
    table: Table, column: str, options: ReadOptions, earlier: tuple[TagColumn, ...] = ()
) -> Catalogue:
    """`column` has the ids, and `earlier` says how the tag columns were read before."""
    named = named_tag_columns(table, options)
    title = _title_column(table, options, [column, *named])
    _fill_continuations(table, column, title, options)
    ids, items = read_ids(table, column, options.leading_zeros == "drop")
    has_id = items != NO_ID
    table.report("no item id", table.lines[~has_id])
    repeats = pd.Series(items).duplicated().to_numpy() & has_id
    table.report("repeats an item, which gets the commonest title and all the tags", table.lines[repeats])

    rest = free_columns(table, [column, title])
    chosen = named if options.tags_column else [other for other in rest if describes_items(table, other)]
    tags, forms = read_tags(table, chosen, items, options, earlier)
    if not named and not any(is_usual_name(form.name, "tags_column") for form in forms):
        flagged, flags = read_flags(table, [other for other in rest if other not in chosen], items)
        tags, forms = pd.concat([tags, flagged]), [*forms, *flags]
    original = None
    if table.form and table.content is not None:
        rows = pd.DataFrame({"item": ids[items[has_id]], "line": table.lines[has_id]})
        original = OriginalItems(plain_name(table.name), table.content, table.form, rows)
    cells = _commonest_cells(table, [title, *rest], items, ids)
    found = Catalogue.from_cells(cells, title, tags.assign(item=ids[tags["item"]]), forms)
    return replace(
        found, id_column=column, headings=tuple(table.columns), file_name=table.name, original=original
    )


def read_items_in_rows(
    table: Table, roles: dict[str, str], options: ReadOptions, earlier: tuple[TagColumn, ...] = ()
) -> Catalogue:
    """A column of the interactions belongs to the items if each item's rows agree on it."""
    column, named = roles["item_column"], named_tag_columns(table, options)
    free = free_columns(table, [*roles.values(), *named])
    rest = [other for other in free if _belongs_to_items(table, other, roles)]
    title = _title_column(table, options, [other for other in table.columns if other not in rest])
    ids_are_names = table.sample(column).str.contains(" ").mean() > 0.2
    if title is None and options.title_column is None and ids_are_names:
        title = column
    rest = [other for other in [*named, *rest] if other != title]
    if not (title or rest):
        return Catalogue.empty()
    ids, items = read_ids(table, column, options.leading_zeros == "drop")
    chosen = named if options.tags_column else [other for other in rest if _describes(table, other, column)]
    tags, forms = read_tags(table, chosen, items, options, earlier)
    cells = _commonest_cells(table, [title, *rest], items, ids)
    return Catalogue.from_cells(cells, title, tags.assign(item=ids[tags["item"]]), forms)


def _belongs_to_items(table: Table, column: str, roles: dict[str, str]) -> bool:
    cells = table.filled_sample(column)
    if cells.empty or cells.str.len().mean() > _LONGEST_ATTRIBUTE:
        return False
    is_personal = has_word(column, "user customer billing shipping email phone")
    if holds_prices(column) and not is_personal:  # it varies with offers, and the commonest is the price
        return True
    agrees = follows(table, column, roles["item_column"])
    if agrees is None:  # too few rows to tell by
        is_usual = is_usual_name(column, "title_column") or is_usual_name(column, "tags_column")
        return not is_personal and (is_usual or holds_years(column) or has_word(column, _ABOUT_ITEMS))
    return agrees and not is_personal and cells.nunique() > 1


def _describes(table: Table, column: str, item_column: str) -> bool:
    """Rows repeat an item, so what looks shared may be one item's alone."""
    is_shared = not follows(table, item_column, column) or has_word(column, DESCRIBING)
    return is_shared and describes_items(table, column)


def _title_column(table: Table, options: ReadOptions, taken: list[str]) -> str | None:
    if options.title_column:
        return find_column(table, "title_column", options)
    usual = (column for rank in usual_columns(table, "title_column", taken) for column in rank)
    hinted = (column for column in free_columns(table, taken) if has_word(column, "title"))
    return next(
        (c for c in (*usual, *hinted) if table.filled_sample(c).str.len().mean() <= _LONGEST_TITLE), None
    )


def _fill_continuations(table: Table, column: str, title: str | None, options: ReadOptions) -> None:
    """A product's variants, or its further tags, may be rows that leave the rest to the row above."""
    untitled = table.is_blank(title) if title else np.ones(len(table.lines), bool)
    blank = table.is_blank(column) & untitled
    if continued_rows(table, column, blank, options):
        table.copy_cells(column, blank, rows_above(blank))
    if not untitled.any() or untitled.all():
        return
    above = rows_above(untitled)
    for key in (other for other in table.columns if other != column and names_an_id(other)):
        codes, filled = table.distinct(key)[1], ~table.is_blank(key)
        continues = untitled & filled & (codes == codes[above]) & ~untitled[above]
        if continues.any() and pd.Index(codes[~untitled & filled]).is_unique:
            for other in free_columns(table, [column]):
                table.copy_cells(other, continues & table.is_blank(other), above)
            table.report(
                f"no title, so filled in from the row above with the same {key!r}", table.lines[continues]
            )
            return


def _commonest_cells(table: Table, columns: list[str | None], items: Codes, ids: pd.Index) -> pd.DataFrame:
    """One row for each id. Among equally common texts the first in sorted order wins."""
    cells = {}
    for column in filter(None, columns):
        rows = item_cells(table, column, items)
        if not rows["item"].is_unique:
            rows = rows.assign(says_nothing=rows["cell"].isin(NOTHING_MARKERS))
            rows = rows.sort_values(["says_nothing", "rows", "cell"], ascending=[True, False, True])
        by_item = rows.drop_duplicates("item").set_index("item")["cell"]
        cells[column] = by_item.reindex(range(len(ids)), fill_value="").array
    return pd.DataFrame(cells, ids)
