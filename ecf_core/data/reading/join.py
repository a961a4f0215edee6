"""Which column of the interactions meets which column of the items, going by their values."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from ecf_core.data.lookups import is_among
from ecf_core.data.reading.columns import choose, find_column, require_column, usual_columns
from ecf_core.data.reading.ids import id_texts, without_zeros
from ecf_core.data.reading.names import is_usual_name, names_an_id, plain
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import Table, listed

_OPTION = "catalogue_item_column"
_ALIKE = 0.9  # of the best share
_MOST_COLUMNS = 60
_IDS_SHOWN = 3


class Match(NamedTuple):
    column: str  # of the interactions
    items_column: str
    share: float  # of the interactions' different ids
    share_without_zeros: float


def joining_columns(table: Table, items: Table, options: ReadOptions, user: str) -> tuple[str, str]:
    usual = [] if options.item_column else usual_columns(table, "item_column", [user])
    ranks = usual or [[require_column(table, "item_column", options, [user])]]
    ids = [{column: _ids(table.sample(column), options) for column in rank} for rank in ranks]
    return best_match(table.name, ids, items, options)


def best_match(
    name: str, ranks: list[dict[str, pd.Index]], items: Table, options: ReadOptions
) -> tuple[str, str]:
    """`ranks` has some ids from each column of the table called `name`, the likeliest columns first."""
    ids = {column: some for rank in ranks for column, some in rank.items()}
    given = find_column(items, _OPTION, options) if options.catalogue_item_column else None
    columns = [given] if given else [c for c in items.columns if _may_hold_ids(items, c)][:_MOST_COLUMNS]
    theirs = {column: _ids(items.distinct(column)[0], options) for column in columns}
    matches = [_match(column, other, ids[column], theirs[other]) for column in ids for other in theirs]
    if not matches:
        raise choose(items, _OPTION, "has no column that looks like item ids")
    top = max(match.share_without_zeros for match in matches)
    alike = [match for match in matches if match.share_without_zeros >= _ALIKE * top]
    # A row number or a rank matches whole-number ids by chance, so a column called an id comes first.
    alike = [match for match in alike if _is_called_id(match, items)] or alike
    # A category's id may match too, but many items share one.
    most = max(len(theirs[match.items_column]) for match in alike)
    alike = [match for match in alike if 2 * len(theirs[match.items_column]) > most]
    alike = next(filter(None, ([match for match in alike if match.column in rank] for rank in ranks)))
    best = max(alike, key=lambda match: (match.share, plain(match.column) == plain(match.items_column)))

    ours = f"{best.column!r} in {name} ({listed(ids[best.column], _IDS_SHOWN)})"
    there = f"{best.items_column!r} in {items.name} ({listed(theirs[best.items_column], _IDS_SHOWN)})"
    if best.share_without_zeros > best.share + 0.01 and not options.leading_zeros:
        raise Question(
            f"The ids under {ours} and {there} differ in leading zeros, which a spreadsheet may have dropped "
            'from one file. Export them as text, or set `leading_zeros="drop"` to read 007 as 7, or '
            '`leading_zeros="keep"`.',
            "leading_zeros",
            ("drop", "keep"),
        )
    is_chance = not _is_called_id(best, items) and ids[best.column].str.isdigit().all()
    if len(ids[best.column]) and (not best.share or (not given and (best.share < 0.5 or is_chance))):
        raise Question(
            f"{best.share:.0%} of the ids under {ours} are under {there}, which is the best match. "
            f"Check that the files go together, and name the items' ids with `{_OPTION}`.",
            _OPTION,
            dict.fromkeys([best.items_column, *columns]),
        )
    rivals = [match.items_column for match in alike if match.column == best.column]
    if not all(_same_cells(items, rival, best.items_column) for rival in rivals):
        message = f"In {items.name}, each of {listed(rivals)} matches {ours}. Choose with `{_OPTION}`."
        raise Question(message, _OPTION, rivals)
    rivals = list(dict.fromkeys(match.column for match in alike))
    if len(rivals) > 1 and plain(best.column) != plain(best.items_column):
        message = f"In {name}, each of {listed(rivals)} matches {items.name}. Choose with `item_column`."
        raise Question(message, "item_column", rivals)
    return best.column, best.items_column


def _ids(cells: pd.Series | pd.Index, options: ReadOptions) -> pd.Index:
    ids = id_texts(pd.Index(cells.unique()))
    ids = ids[ids != ""]
    return without_zeros(ids) if options.leading_zeros == "drop" else ids


def _match(column: str, items_column: str, ids: pd.Index, theirs: pd.Index) -> Match:
    found = is_among(ids, theirs)
    found_bare = found
    if not found.all():
        # Ids that have a match of their own show that the zeros tell items apart.
        found_bare = found | is_among(without_zeros(ids), without_zeros(theirs[~is_among(theirs, ids)]))
    return Match(column, items_column, *(float(np.sum(f)) / max(len(ids), 1) for f in (found, found_bare)))


def _may_hold_ids(items: Table, column: str) -> bool:
    cells = items.filled_sample(column)
    is_usual = names_an_id(column) or is_usual_name(column, "catalogue_item_column")
    return is_usual or (cells.nunique() > len(cells) / 30 and cells.str.len().mean() < 80)


def _is_called_id(match: Match, items: Table) -> bool:
    name = match.items_column
    is_same = plain(name) == plain(match.column) and not name.isdigit()
    return names_an_id(name) or is_same or (name == "1" and all(map(str.isdigit, items.columns)))


def _same_cells(table: Table, first: str, second: str) -> bool:
    return first == second or table.texts(first).equals(table.texts(second))
