"""Finds the interactions' columns of opinions, events, orders and times, by their names and their values."""

import numpy as np
import pandas as pd

from ecf_core.data.reading import names
from ecf_core.data.reading.columns import Taken, find_column, follows, free_columns, usual_columns
from ecf_core.data.reading.event_words import holds_events
from ecf_core.data.reading.numbers import to_amounts, to_numbers
from ecf_core.data.reading.options import NO_COLUMN, Question, ReadOptions
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.reading.times import DATE, as_seconds
from ecf_core.errors import EcfError

_OPINIONS = "score grade vote verdict opinion sentiment satisfaction percent nps"
_NOT_OPINIONS = (
    "price cost total subtotal amount tax taxes discount shipping fee line position rank index unnamed size "
    "age hour day dow weekday week month year time date timestamp average avg mean gender sex verified "
    "purchase helpful system version page taxable accepts order reordered"
)
_OTHER_DATES = (
    "release released published birth signup registration registered joined ship delivery updated due"
)
_MOST_OPINIONS = 21  # half stars from 0 to 10


def find_roles(table: Table, options: ReadOptions, user: str, item: str, settled: Taken) -> dict[str, str]:
    """Each option that names a column, and `quantity_column`, with the column found for it.

    The `settled` columns are known to hold no opinions.
    """
    found: dict[str, str | None] = {"user_column": user, "item_column": item}
    named = [options.title_column, *(options.tags_column or []), options.value_column, options.time_column]

    def taken() -> list[str | None]:
        return [*found.values(), *named]

    found["basket_column"] = _basket_column(table, options, taken())
    found["time_column"] = _time_column(table, options, taken(), user, item)
    value = find_column(table, "value_column", options, taken())
    event = find_column(table, "event_column", options, [*taken(), value])
    if value and _holds_words(table, value):
        if event and event != value:
            raise EcfError(f"{value!r} in {table.name} holds no numbers. Check `value_column`.")
        value, event = None, value
    found |= {"value_column": value, "event_column": event}
    if not (event or options.event_column):
        by_values = (column for column in free_columns(table, taken()) if holds_events(table, column))
        found["event_column"] = next((c for c in by_values if not follows(table, c, item)), None)
    if options.value_column != NO_COLUMN and names.plain(value or "") not in names.QUANTITIES:
        quantities = (c for c in free_columns(table, taken()) if names.plain(c) in names.QUANTITIES)
        found["quantity_column"] = next(quantities, None)
    if options.value_column is None and names.plain(value or "") not in names.RATINGS:
        _ask_about_opinions(table, free_columns(table, [*taken(), *settled]), found)
    return {option: column for option, column in found.items() if column}


def _holds_words(table: Table, column: str) -> bool:
    cells = pd.Index(table.filled_sample(column))
    return bool(2 * np.isnan(to_numbers(cells)).sum() > len(cells))


def _basket_column(table: Table, options: ReadOptions, taken: Taken) -> str | None:
    if options.basket_column:
        return find_column(table, "basket_column", options)
    usual = [column for rank in usual_columns(table, "basket_column", taken) for column in rank]
    numbered = (c for c in free_columns(table, taken) if table.sample(c).str.fullmatch(r"#\d+").all())
    return usual[0] if usual else next(numbered, None)


def _time_column(table: Table, options: ReadOptions, taken: Taken, user: str, item: str) -> str | None:
    if (found := find_column(table, "time_column", options, taken)) or options.time_column:
        return found
    dates = [
        column
        for column in free_columns(table, taken)
        if not names.has_word(column, _OTHER_DATES) and _holds_dates(table, column)
    ]
    return next((c for c in dates if not (follows(table, c, user) or follows(table, c, item))), None)


def _holds_dates(table: Table, column: str) -> bool:
    """Ids look like timestamps, so numbers count only under a heading that allows it."""
    cells = table.filled_sample(column)
    if cells.str.match(DATE).sum() > len(cells) / 2:
        return True
    may_be_time = column.isdigit() or names.has_word(
        column, "time date timestamp datetime ts at when epoch unix"
    )
    return may_be_time and as_seconds(to_numbers(pd.Index(cells)), column).dated


def _ask_about_opinions(table: Table, unused: list[str], found: dict[str, str | None]) -> None:
    """Passing over a column of ratings or refunds would turn them all into likes."""
    keys = [column for option in ("user_column", "item_column") if (column := found[option])]
    doubtful = [column for column in unused if _may_hold_opinions(table, column, keys)]
    if not any(found.get(option) for option in ("value_column", "event_column", "quantity_column")):
        sums = (column for column in unused if names.has_word(column, names.MONEY))
        doubtful += [c for c in sums if (to_amounts(pd.Index(table.filled_sample(c))) < 0).any()]
    if doubtful:
        otherwise = found["value_column"] or NO_COLUMN
        raise Question(
            f"In {table.name}, {listed(doubtful)} may hold the users' opinions or returns. Name the column "
            f'with `value_column`, or set `value_column="{otherwise}"` to pass over it.',
            "value_column",
            [*doubtful, otherwise],
        )


def _may_hold_opinions(table: Table, column: str, keys: list[str]) -> bool:
    """A few small numbers, or yes and no, that are not just facts about the user or the item."""
    cells = pd.Index(table.filled_sample(column).unique())
    are_few, are_words = 1 < len(cells) <= _MOST_OPINIONS, _holds_words(table, column)
    if names.hints_at_ratings(column) and not are_words:
        return not names.has_word(column, "average avg mean count number")
    if (
        (names.has_word(column, _NOT_OPINIONS) and not names.has_word(column, _OPINIONS))
        or names.names_an_id(column)
        or len(cells) < 2
    ):
        return False
    if names.has_word(column, _OPINIONS):
        is_likely = are_few or not are_words
    else:
        numbers = pd.Series(to_numbers(cells))
        is_likely = are_few and not are_words and numbers.nunique() > 1 and numbers.abs().max() <= 10
    return bool(is_likely) and not any(follows(table, column, key) for key in keys)
