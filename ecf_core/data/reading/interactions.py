"""The interactions table as one row for each user and item."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from ecf_core.data.reading.columns import find_column, hints_at_ratings, require_column
from ecf_core.data.reading.ids import NO_ID, read_ids
from ecf_core.data.reading.options import ReadOptions, flag
from ecf_core.data.reading.table import Table, listed
from ecf_core.data.reading.times import read_times
from ecf_core.data.reading.values import LIKE, NOTHING, UNREADABLE, judge
from ecf_core.data.report import Step
from ecf_core.errors import EcfError


@dataclass(frozen=True)
class Interactions:
    """Rows in step. `users` and `items` are numbers into the sorted ids, some of which may be unused."""

    user_ids: pd.Index
    item_ids: pd.Index
    users: NDArray[np.int32]
    items: NDArray[np.int32]
    liked: NDArray[np.bool_]
    times: NDArray[np.float64] | None

    def take(self, rows: np.ndarray) -> "Interactions":
        times = None if self.times is None else self.times[rows]
        return replace(
            self, users=self.users[rows], items=self.items[rows], liked=self.liked[rows], times=times
        )

    def step(self, name: str, rows: np.ndarray | slice = slice(None)) -> Step:
        users, items = (
            int(np.count_nonzero(np.bincount(numbers[rows] - NO_ID)[1:]))
            for numbers in (self.users, self.items)
        )
        return Step(name=name, rows=len(self.liked[rows]), users=users, items=items)


def read_interactions(table: Table, options: ReadOptions) -> tuple[Interactions, dict[str, str], list[Step]]:
    """The pairs, sorted by user and then item; the columns used; and the counts after each step."""
    user = require_column(table, "user_column", options, taken=[options.item_column or ""])
    item = require_column(table, "item_column", options, taken=[user])
    if user == item:
        raise EcfError(f"{flag('user_column')} and {flag('item_column')} both name {user!r}. Change one.")
    table.require_rows()
    value = find_column(table, "value_column", options, taken=[user, item])
    time, times = _optional_times(table, options, taken=[user, item])
    roles = {"user_column": user, "item_column": item, "value_column": value, "time_column": time}
    columns = {option: column for option, column in roles.items() if column}
    if unused := [column for column in table.columns if column not in columns.values()]:
        if value is None and options.value_column is None:
            _refuse_unread_ratings(table, unused)
        table.notes.append(f"Columns of {table.name} that are not used: {listed(unused)}.")

    verdicts = judge(table, value, options)
    (user_ids, users), (item_ids, items) = read_ids(table, user), read_ids(table, item)
    table.columns.clear()  # the text is most of the memory, and sorting needs room
    pa.default_memory_pool().release_unused()
    rows = Interactions(user_ids, item_ids, users, items, verdicts == LIKE, times)
    usable = np.ones(len(users), bool)
    for reason, faulty in (
        ("no user id", users == NO_ID),
        ("no item id", items == NO_ID),
        (f"no number under {value!r}", verdicts == UNREADABLE),
        (f"0 or less under {value!r}, so no interaction", verdicts == NOTHING),
    ):
        table.report(reason, table.lines[faulty & usable])
        usable &= ~faulty
    steps = [rows.step("rows read"), rows.step("usable rows", usable)]

    rows, repeats = _merge_repeats(rows if usable.all() else rows.take(usable))
    table.report("repeats a user and item, so merged", table.lines[usable][repeats])
    steps.append(rows.step("repeats merged"))
    if not rows.liked.all():
        steps.append(rows.step("likes", rows.liked))
    return rows, columns, steps


def _refuse_unread_ratings(table: Table, unused: list[str]) -> None:
    """Passing over a column such as `my_rating` would turn every dislike into a like."""
    if doubtful := [column for column in unused if hints_at_ratings(column)]:
        raise EcfError(
            f"In {table.name}, {listed(doubtful)} may hold the users' ratings. Name the column with "
            f"{flag('value_column')}, or pass {flag('value_column')} none to count every row as a like."
        )


def _optional_times(
    table: Table, options: ReadOptions, taken: list[str]
) -> tuple[str | None, NDArray[np.float64] | None]:
    try:
        column = find_column(table, "time_column", options, taken)
        times = read_times(table, column, options) if column else None
    except EcfError as error:
        if options.time_column:
            raise
        table.notes.append(f"Times are not used. {error}")
        return None, None
    return (None if times is None else column), times


def _merge_repeats(rows: Interactions) -> tuple[Interactions, NDArray[np.intp]]:
    """A pair's latest row decides, and among equally late rows a like wins. Also gives the repeated rows."""
    pairs = rows.users.astype(np.int64) * len(rows.item_ids) + rows.items
    order = np.argsort(pairs)
    is_first = np.diff(pairs[order], prepend=-1) != 0
    del pairs
    rows = rows.take(order)
    if is_first.all():
        return rows, order[:0]
    starts = np.flatnonzero(is_first)
    sizes = np.diff(starts, append=len(order))
    liked, times = rows.liked, None
    if rows.times is not None:
        times = np.maximum.reduceat(rows.times, starts)
        liked = liked & (rows.times == times.repeat(sizes))
    repeats = order[order != np.minimum.reduceat(order, starts).repeat(sizes)]
    users, items, liked = rows.users[starts], rows.items[starts], np.logical_or.reduceat(liked, starts)
    return replace(rows, users=users, items=items, liked=liked, times=times), repeats


def k_core(rows: Interactions, k: int) -> Interactions:
    """Drops users and items with under `k` likes until none is left. Dislikes among the rest stay."""
    while True:
        user_likes = np.bincount(rows.users[rows.liked], minlength=len(rows.user_ids))
        item_likes = np.bincount(rows.items[rows.liked], minlength=len(rows.item_ids))
        keep = (user_likes >= k)[rows.users] & (item_likes >= k)[rows.items]
        if keep.all():
            return rows
        rows = rows.take(keep)
