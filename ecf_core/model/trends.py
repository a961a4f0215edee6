"""Which tastes are rising and falling. A like is shared among its item's clusters, so shares add up to 1."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_positive
from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.model.broad_tastes import broad_taste_of, like_parts, taste_parts
from ecf_core.model.browse import broad_tastes
from ecf_core.model.kept import kept
from ecf_core.model.model import Model

DAY = 86_400
PERIODS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
MOST_PERIODS = 60
RECENT_PART, EARLIER_TIMES = 1 / 13, 3  # of a year, the last four weeks against the twelve before
SURE = 2.5  # standard errors
NEEDS_DATES = (
    "Trends need a date on each interaction, over two days or more, and this run's data has no such dates. "
    "Train on a file with a date or timestamp column, such as each order's date."
)


@dataclass(frozen=True, eq=False)
class Timeline:
    """Periods of equal length, the last of which ends with the data."""

    unit: str
    edges: pd.DatetimeIndex  # each period's first day, and the day after the last
    first_earlier: int
    first_recent: int
    likes: csr_array  # periods × items
    recent: csr_array  # users × items, in the recent periods
    earlier: csr_array  # the same, in those that they are compared with
    description: str


class _Subjects(NamedTuple):
    table: pd.DataFrame  # the number and name of each cluster or broad taste
    parts: csr_array  # items × those


def has_trends(model: Model) -> bool:
    return _timeline(model.data) is not None


def timeline(model: Model) -> Timeline:
    if (found := _timeline(model.data)) is None:
        raise EcfError(NEEDS_DATES)
    return found


def trends(model: Model, broad: bool = False) -> pd.DataFrame:
    """Each cluster's or broad taste's share of likes, `earlier` and `recent`, surest rise first.

    `sureness` is the change in standard errors, with users as the units, so that one busy user is no trend.
    """
    table = _subjects(model, broad).table.assign(**(_taste_changes if broad else _cluster_changes)(model))
    sureness = table["sureness"]
    table.insert(
        2, "direction", np.select([sureness >= SURE, sureness <= -SURE], ["rising", "falling"], "steady")
    )
    return table.sort_values("sureness", ascending=False, kind="stable", ignore_index=True)


def surest(model: Model, direction: str, broad: bool) -> pd.DataFrame:
    """The rows of `trends` that are "rising" or "falling", surest first and without near-twins."""
    table = trends(model, broad)
    table = table[table["direction"] == direction][:: 1 if direction == "rising" else -1]
    return (
        table if broad else table[table["cluster"].isin(model.one_of_each_group(table["cluster"].to_numpy()))]
    )


def shares_over_time(model: Model, numbers: list[int] | None = None, broad: bool = False) -> pd.DataFrame:
    """A row for each of these clusters or broad tastes and each period that has likes."""
    time, (table, parts) = timeline(model), _subjects(model, broad, numbers)
    totals = time.likes @ like_parts(model.forest).sum(axis=1)
    periods = np.flatnonzero(totals)
    likes = (time.likes[periods] @ parts).toarray().T
    return (
        table.iloc[np.arange(len(table)).repeat(len(periods))]
        .reset_index(drop=True)
        .assign(
            period=np.tile(time.edges[periods].strftime("%Y-%m-%d"), len(table)),
            likes=likes.ravel(),
            share=(likes / totals[periods]).ravel(),
        )
    )


def items_behind(model: Model, number: int, broad: bool = False, k: int = 10) -> pd.DataFrame:
    """The members that moved a share most, the way that it went, with their mean likes in a period."""
    time, parts = timeline(model), _subjects(model, broad, [number]).parts.sum(axis=1)
    earlier, recent = time.earlier.sum(axis=0), time.recent.sum(axis=0)
    counted = like_parts(model.forest).sum(axis=1)
    change = parts * (recent / max(recent @ counted, 1e-30) - earlier / max(earlier @ counted, 1e-30))
    items = best_positive(change * (1 if change.sum() >= 0 else -1), k)
    return model.item_table(
        items,
        earlier_likes=(earlier[items] / (time.first_recent - time.first_earlier)).astype(float).round(1),
        recent_likes=(recent[items] / (time.likes.shape[0] - time.first_recent)).astype(float).round(1),
        change=change[items],
    )


def percent(share: float) -> str:
    """To two figures, as a niche's share may be tiny."""
    return np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%"


def _subjects(model: Model, broad: bool, numbers: list[int] | None = None) -> _Subjects:
    if broad:
        table, parts = broad_tastes(model)[["broad_taste", "name"]], _taste_parts(model)
    else:
        live = np.flatnonzero(model.forest.sizes > 0)
        table, parts = pd.DataFrame({"cluster": live, "name": model.names[live]}), like_parts(model.forest)
    if numbers is not None:
        table = table.set_axis(table.iloc[:, 0]).loc[[n for n in numbers if n in table.iloc[:, 0].to_numpy()]]
    return _Subjects(table, parts[:, table.iloc[:, 0].to_numpy()])


@kept
def _taste_parts(model: Model) -> csr_array:
    return taste_parts(model.forest, broad_taste_of(model)["broad_taste"].to_numpy())


@kept
def _taste_changes(model: Model) -> dict[str, NDArray[np.float64]]:
    return _changes(timeline(model), _subjects(model, broad=True).parts)


@kept
def _cluster_changes(model: Model) -> dict[str, NDArray[np.float64]]:
    return _changes(timeline(model), _subjects(model, broad=False).parts)


def _changes(time: Timeline, parts: csr_array) -> dict[str, NDArray[np.float64]]:
    (earlier, earlier_variance), (recent, recent_variance) = (
        _shares(likes @ parts) for likes in (time.earlier, time.recent)
    )
    sureness = (recent - earlier) / np.sqrt(earlier_variance + recent_variance + 1e-18)
    return {"earlier": earlier, "recent": recent, "change": recent - earlier, "sureness": sureness}


def _shares(likes: csr_array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each column's share of users × subjects, and its variance as a ratio estimator."""
    likes = likes.astype(np.float64)
    sizes = likes.sum(axis=1)
    total = max(sizes.sum(), 1e-30)
    shares = likes.sum(axis=0) / total
    squares = likes.power(2).sum(axis=0) - 2 * shares * (sizes @ likes) + shares**2 * (sizes @ sizes)
    # One more user of the usual size could have liked nothing else, so a few users are never sure.
    unseen = 1 / max(int(np.count_nonzero(sizes)), 1) ** 2 * np.maximum(shares, 1 / len(shares))
    return shares, squares.clip(0) / total**2 + unseen


@kept
def _timeline(data: Dataset) -> Timeline | None:
    if not data.dated or (times := data.events.times) is None:
        return None
    days = times // DAY
    # A few mistyped dates must not stretch the axis, or become the present.
    low, high = np.nanquantile(days[:: len(days) // 100_000 + 1], [0.002, 0.998])
    usual = days[(days >= low - 0.2 * (high - low) - 1) & (days <= high + 0.2 * (high - low) + 1)]
    first, end = usual.min(), usual.max() + 1
    if end - first < 2:
        return None
    unit = next((name for name, length in PERIODS.items() if end - first <= MOST_PERIODS * length), "year")
    count = min(int(np.ceil((end - first) / PERIODS[unit])), MOST_PERIODS)
    edges = np.round(end - PERIODS[unit] * np.arange(count, -1, -1)).clip(first)
    periods, events = np.searchsorted(edges, days, "right") - 1, data.events

    def counts(rows: NDArray[np.integer], height: int, start: int, stop: int) -> csr_array:
        kept = (periods >= start) & (periods < stop)
        ones = np.ones(kept.sum(), np.float32)
        return csr_array((ones, (rows[kept], events.items[kept])), (height, len(data.items)))

    likes, turn = counts(periods, count, 0, count), count - max(round(count * RECENT_PART), 1)
    # After a pause in the data, the comparison reaches back to the last period with likes.
    start = max(min(turn - EARLIER_TIMES * (count - turn), np.flatnonzero(likes[:turn].sum(axis=1))[-1]), 0)
    dates = pd.to_datetime(edges, unit="D")
    description = f"{_span(dates[turn], dates[-1])} against {_span(dates[start], dates[turn])}"
    users = len(data.users)
    return Timeline(
        unit,
        dates,
        start,
        turn,
        likes,
        counts(events.users, users, turn, count),
        counts(events.users, users, start, turn),
        description,
    )


def _span(first: pd.Timestamp, end: pd.Timestamp) -> str:
    days = dict.fromkeys(f"{day.day} {day:%b %Y}" for day in (first, end - pd.Timedelta(days=1)))
    return " to ".join(days)
