"""What a rating, a count or a yes or no says about a user and an item."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.events import DISLIKE, LIKE, RETURN, WITHDRAWAL
from ecf_core.data.lookups import counted, looked_up
from ecf_core.data.reading import names
from ecf_core.data.reading.numbers import to_amounts, to_numbers
from ecf_core.data.reading.options import NO_COLUMN, Question, ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.errors import EcfError

NOTHING, UNSAID = -3.0, np.nan  # in place of a weight: the row is no interaction; the cell does not tell

_SCALE_TOPS = (1, 5, 10, 100)
_STRAY_SHARE = 0.01
_ENOUGH_RATINGS = 100


class Values(NamedTuple):
    weights: NDArray[np.float32]  # for each row
    resolved: dict[str, Any]
    amounts: NDArray[np.float32] | None = None


def read_values(table: Table, column: str, options: ReadOptions) -> Values:
    texts, codes = table.distinct(column)
    numbers = to_numbers(texts)
    if options.min_rating is not None and options.value_kind not in (None, "rating"):
        raise EcfError(f'`min_rating` does not go with `value_kind="{options.value_kind}"`. Set only one.')
    kind = "rating" if options.min_rating is not None else options.value_kind or _kind(table, column, numbers)
    if kind == "count":
        return read_counts(table, column)
    if kind == "rating":
        weights, resolved = _ratings(table, column, numbers, counted(codes, len(texts)), options)
    else:
        zero = NOTHING if names.plain(column) in names.ACTS else WITHDRAWAL
        weights, resolved = (
            np.select([numbers > 0, numbers < 0, numbers == 0], [LIKE, DISLIKE, zero], UNSAID),
            {},
        )
        meaning = "is no interaction" if zero == NOTHING else "takes an earlier one back"
        table.notes.append(f"Under {column!r}, anything above 0 is a like, and 0 {meaning}.")
    return Values(looked_up(weights.astype(np.float32), codes), {"value_kind": kind, **resolved})


def read_counts(table: Table, column: str) -> Values:
    texts, codes = table.distinct(column)
    counts = to_amounts(texts)
    weights = np.select([counts > 0, counts < 0, counts == 0], [LIKE, RETURN, NOTHING], UNSAID)
    returns = ", and below 0 is a return" * bool((counts < 0).any())
    table.notes.append(f"Under {column!r}, anything above 0 is a like{returns}.")
    # Plays and views are never returned, so how many there were does not matter.
    are_goods = returns or names.plain(column) in names.QUANTITIES
    amounts = looked_up(np.nan_to_num(np.abs(counts), nan=1).astype(np.float32), codes) if are_goods else None
    return Values(looked_up(weights.astype(np.float32), codes), {"value_kind": "count"}, amounts)


def _kind(table: Table, column: str, numbers: NDArray[np.float64]) -> str:
    name = names.plain(column)
    if name in names.COUNTS or names.has_word(column, f"quantity qty {names.MONEY}"):
        return "count"
    if name in names.RATINGS or names.hints_at_ratings(column):
        return "rating"
    if name in names.ACTS | names.APPROVALS or np.isin(numbers[~np.isnan(numbers)], (-1, 0, 1)).all():
        return "event"
    raise Question(
        f"{column!r} in {table.name} runs from {np.nanmin(numbers):g} to {np.nanmax(numbers):g}, and could "
        'be ratings or counts. Set `value_kind="rating"` or `value_kind="count"`.',
        "value_kind",
        ("rating", "count"),
    )


def _ratings(
    table: Table, column: str, numbers: NDArray[np.float64], rows: NDArray[np.intp], options: ReadOptions
) -> tuple[NDArray[np.float64], dict[str, Any]]:
    """The weight of each different number, which `rows` of the table have."""
    unrated = (
        _unrated(numbers, rows) if options.unrated is None else to_numbers(pd.Index([options.unrated]))[0]
    )
    if (is_unrated := numbers == unrated).any():
        table.notes.append(
            f"Under {column!r}, {unrated:g} lies off the scale and is read as not rated, so it is neither a "
            'like nor a dislike. If it is a rating, set `unrated="none"`.'
        )
    rated = ~np.isnan(numbers) & ~is_unrated
    threshold, origin = options.min_rating, "as set"
    if threshold is None and not rated.any():
        return np.full(len(numbers), UNSAID), {}
    if threshold is None:
        threshold, origin = _middle_of_scale(numbers[rated], rows[rated], f"{column!r} in {table.name}")
    table.notes.append(f"Under {column!r}, {threshold:g} or more is a like ({origin}); less is a dislike.")
    resolved = {"min_rating": float(threshold), "unrated": NO_COLUMN if np.isnan(unrated) else f"{unrated:g}"}
    return np.where(rated, np.where(numbers >= threshold, LIKE, DISLIKE), UNSAID), resolved


def _unrated(numbers: NDArray[np.float64], rows: NDArray[np.intp]) -> float:
    """A lone value below a positive scale: one that is negative, or a 0 that is commoner than the next up."""
    counts = pd.Series(rows).groupby(numbers).sum()
    if len(counts) < 2 or not counts.index[0] <= 0 < counts.index[1] or counts.index[-1] <= 1:
        return np.nan
    is_apart = counts.index[0] < 0 or counts.iloc[0] > 1.5 * counts.iloc[1] or counts.index[1] > 1
    return float(counts.index[0]) if is_apart and counts.iloc[0] > 1 else np.nan


def _middle_of_scale(ratings: NDArray[np.float64], rows: NDArray[np.intp], where: str) -> tuple[float, str]:
    """Uses the smallest usual scale that fits, so that a file of only 4s and 5s has no dislikes."""
    low, high = ratings.min(), ratings.max()
    if low == high == 1:
        return 1, "every rating is 1"
    top = next((top for top in _SCALE_TOPS if rows[ratings > top].sum() <= _STRAY_SHARE * rows.sum()), 0)
    # A mistyped 55 among stars must not move the scale to 100 and turn every like into a dislike.
    # Nor may a scale of 1-3 or 1-7 be taken for a longer one, once there are enough ratings to tell.
    stops_short = rows.sum() >= _ENOUGH_RATINGS and high <= 0.8 * top
    if high > top or stops_short or (top == 100 and rows[ratings > 10].sum() < rows[ratings <= 10].sum()):
        raise Question(
            f"{where} runs from {low:g} to {high:g}, and its ratings fit no usual scale. "
            'Give the lowest rating that is a like with `min_rating`, or set `value_kind="count"`.',
            "min_rating",
        )
    bottom = min(low, 0 if top in (1, 100) else 1)
    return (bottom + top) / 2, f"the middle of a scale from {bottom:g} to {top}; change it with `min_rating`"
