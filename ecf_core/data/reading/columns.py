"""Which column is which: by the options, by usual names, and by what its values follow."""

from collections.abc import Iterable

import numpy as np

from ecf_core.data.reading.names import USUAL, plain
from ecf_core.data.reading.options import NO_COLUMN, Question, ReadOptions
from ecf_core.data.reading.table import Table, listed

Taken = Iterable[str | None]

_ENOUGH_PAIRS = 20
_RARE_DISAGREEMENT = 0.25  # as a share of how often any two rows disagree


def named_column(table: Table, option: str, given: str) -> str | None:
    """The column that the user means by `given`, or None for "none"."""
    if found := _only(table, option, columns_called(table, given)):
        return found
    if given.casefold() != NO_COLUMN:
        raise choose(table, option, f"has no column {given!r}")
    return None


def columns_called(table: Table, name: str) -> list[str]:
    return [name] if name in table.columns else [c for c in table.columns if plain(c) == plain(name)]


def usual_columns(table: Table, option: str, taken: Taken = ()) -> list[list[str]]:
    """The columns with a usual name for `option`, in ranks from the likeliest down."""
    free = free_columns(table, taken)
    return list(
        filter(None, ([column for column in free if plain(column) in names] for names in USUAL[option]))
    )


def free_columns(table: Table, taken: Taken) -> list[str]:
    return [column for column in table.columns if column not in taken]


def find_column(table: Table, option: str, options: ReadOptions, taken: Taken = ()) -> str | None:
    """The column that `option` names, or else the only one of the first rank, leaving aside `taken`."""
    if (given := getattr(options, option)) is not None:
        return named_column(table, option, given)
    return _only(table, option, next(iter(usual_columns(table, option, taken)), []))


def require_column(table: Table, option: str, options: ReadOptions, taken: Taken = ()) -> str:
    if (column := find_column(table, option, options, taken)) is None:
        raise choose(table, option, f"has no column that looks like {option.split('_')[-2]} ids")
    return column


def _only(table: Table, option: str, found: list[str]) -> str | None:
    if len(found) > 1:
        message = f"In {table.name}, each of {listed(found)} could be meant. Choose with `{option}`."
        raise Question(message, option, found)
    return found[0] if found else None


def choose(table: Table, option: str, trouble: str) -> Question:
    return Question(
        f"{table.name} {trouble}. Its columns are {listed(table.columns)}: name one with `{option}`, "
        "or if they look wrong, set `separator` or `no_header`.",
        option,
        table.columns,
    )


def follows(table: Table, column: str, key: str) -> bool | None:
    """Whether rows with one `key` nearly always agree on `column`, as an item's do on its title.

    None where too few rows share a key to tell.
    """
    cells, key_cells = table.sample(column), table.sample(key)
    filled = (cells != "") & (key_cells != "")
    values, keys = cells[filled].factorize()[0], key_cells[filled].factorize()[0]
    order = np.lexsort((np.random.default_rng(0).random(len(keys)), keys))
    differ = (np.diff(values[order]) != 0)[np.diff(keys[order]) == 0]
    if len(differ) < _ENOUGH_PAIRS:
        return False if differ.size and differ.mean() > 0.5 else None
    by_chance = 1 - ((np.bincount(values) / len(values)) ** 2).sum()
    return bool(differ.mean() <= _RARE_DISAGREEMENT * by_chance)
