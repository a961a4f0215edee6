"""A data set's likes in periods of time, and the two stretches of it that a trend compares."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.split import DAY
from ecf_core.errors import EcfError
from ecf_core.model.kept import kept
from ecf_core.model.model import Model

PERIODS = {"day": 1, "week": 7, "month": 365.25 / 12, "quarter": 365.25 / 4, "year": 365.25}
MOST_PERIODS = 60
RECENT_PART, EARLIER_TIMES = 1 / 13, 3  # of a year, the last four weeks against the twelve before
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


def has_trends(model: Model) -> bool:
    return _timeline(model.data) is not None


def timeline_of(model: Model) -> Timeline:
    if (found := _timeline(model.data)) is None:
        raise EcfError(NEEDS_DATES)
    return found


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
        inside = (periods >= start) & (periods < stop)
        ones = np.ones(inside.sum(), np.float32)
        return csr_array((ones, (rows[inside], events.items[inside])), (height, len(data.items)))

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
