"""What a rating, a count or an event says about a user and an item."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.reading.columns import VALUE_KINDS, hints_at_ratings, plain
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.errors import EcfError

LIKE, DISLIKE, NOTHING, UNREADABLE = np.arange(4, dtype=np.int8)

_WORDS = dict.fromkeys(["true", "yes", "y", "t", "x"], "1") | dict.fromkeys(["false", "no", "n", "f"], "0")
_IN_THOUSANDS = r"[-+]?\d{1,3}(" + "[.,' ’\xa0\u202f]" + r"\d{3})+([.,]\d+)?"
_SCALE_TOPS = (1, 5, 10, 100)
_STRAY_SHARE = 0.01
_ENOUGH_RATINGS = 100


def to_numbers(texts: pd.Index) -> NDArray[np.float64]:
    """NaN where there is no number.

    A lone comma is a decimal comma. That makes the count 1,234 too small, but only a count's sign is used.
    """
    numbers = pd.Series(texts).str.lower().replace(_WORDS).str.replace("−", "-")
    grouped = numbers.str.fullmatch(_IN_THOUSANDS) & ~numbers.str.fullmatch(r"[-+]?\d+[.,]\d+")
    numbers[grouped] = numbers[grouped].str.replace(r"[^\d](\d{3})", r"\1", regex=True)
    found = pd.to_numeric(numbers.str.replace(",", "."), errors="coerce").to_numpy(float)
    return np.where(np.isfinite(found), found, np.nan)


def judge(table: Table, column: str | None, options: ReadOptions) -> NDArray[np.int8]:
    """Each row's verdict: LIKE, DISLIKE, NOTHING or UNREADABLE."""
    if column is None:
        if options.min_rating is not None or options.value_kind:
            raise EcfError(
                f"--min-rating and --value-kind need a value column, and none was found in {table.name}. "
                "Name it with --value-column."
            )
        table.notes.append("There is no rating, count or event column, so every row is a like.")
        return np.full(len(table.lines), LIKE)
    texts, codes = table.distinct(column)
    numbers = to_numbers(texts)
    readable = ~np.isnan(numbers)
    if not readable.any():
        raise EcfError(
            f"{table.cite(column, ~readable[codes])} under {column!r}, and no row there has a number. "
            "Name another column with --value-column, or pass --value-column none."
        )
    kind = options.value_kind or VALUE_KINDS.get(
        plain(column), "rating" if hints_at_ratings(column) else None
    )
    if options.min_rating is not None and options.value_kind not in (None, "rating"):
        raise EcfError(f"--min-rating does not go with --value-kind {options.value_kind}. Pass only one.")
    if options.min_rating is not None or kind == "rating":
        threshold, origin = options.min_rating, "as asked"
        if threshold is None:
            rows = np.bincount(codes)[readable]
            threshold, origin = _middle_of_scale(numbers[readable], rows, f"{column!r} in {table.name}")
        table.notes.append(
            f"Under {column!r}, {threshold:g} or more is a like ({origin}); less is a dislike."
        )
        verdicts = np.where(numbers >= threshold, LIKE, DISLIKE)
    elif kind or np.isin(numbers[readable], (0, 1)).all():
        table.notes.append(f"Under {column!r}, anything above 0 is a like, and 0 is no interaction.")
        below_zero = NOTHING if kind == "count" else DISLIKE  # a returned purchase; a thumb down
        verdicts = np.select([numbers > 0, numbers < 0], [LIKE, below_zero], NOTHING)
    else:
        raise EcfError(
            f"{column!r} in {table.name} runs from {np.nanmin(numbers):g} to {np.nanmax(numbers):g}, "
            "and could be ratings or counts. Pass --value-kind rating or --value-kind count."
        )
    return np.where(readable, verdicts, UNREADABLE)[codes]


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
        raise EcfError(
            f"{where} runs from {low:g} to {high:g}, and its ratings fit no usual scale. "
            "Give the lowest rating that is a like with --min-rating, or pass --value-kind count."
        )
    bottom = min(low, 0 if top in (1, 100) else 1)
    return (bottom + top) / 2, f"the middle of a scale from {bottom:g} to {top}; change it with --min-rating"
