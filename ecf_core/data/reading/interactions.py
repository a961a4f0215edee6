"""The interactions table as a log of likes, dislikes and returns."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.events import LIKE, Events, Log
from ecf_core.data.lookups import looked_up
from ecf_core.data.reading.columns import free_columns
from ecf_core.data.reading.event_words import read_events
from ecf_core.data.reading.ids import NO_ID, continued_rows, id_texts, read_ids, rows_above
from ecf_core.data.reading.names import has_word
from ecf_core.data.reading.options import Question, ReadOptions
from ecf_core.data.reading.table import Table
from ecf_core.data.reading.times import CLOCK, Times, clock_seconds, read_times
from ecf_core.data.reading.values import NOTHING, Values, read_counts, read_values
from ecf_core.data.report import Step
from ecf_core.errors import EcfError


@dataclass
class Interactions:
    log: Log
    dated: bool
    resolved: dict[str, Any]
    steps: list[Step]


def read_interactions(table: Table, roles: dict[str, str], options: ReadOptions) -> Interactions:
    """Frees the table's columns."""
    _fill_blanks(table, roles, options)
    with ThreadPoolExecutor(1) as pool:
        reading_users = pool.submit(read_ids, table, roles["user_column"], are_users=True)
        item_ids, items = read_ids(table, roles["item_column"], options.leading_zeros == "drop")
        values = _values(table, roles, options)
        times = _times(table, roles, options)
        user_ids, users = reading_users.result()
    baskets = _baskets(table, roles["basket_column"]) if "basket_column" in roles else None
    for column in list(table.columns):
        table.release(column)

    rows = Events(users, items, values.weights, times and times.values, baskets, values.amounts)
    said = " or ".join(repr(roles[o]) for o in ("value_column", "event_column") if o in roles)
    usable = np.ones(len(rows), bool)
    for reason, faulty in (
        ("no user id", users == NO_ID),
        ("no item id", items == NO_ID),
        (f"no opinion under {said}", np.isnan(rows.weights)),
        (f"no interaction, going by {said}", rows.weights == NOTHING),
    ):
        table.report(reason, table.lines[faulty & usable])
        usable &= ~faulty
    if times and (lacking := ~np.isfinite(times.values)).any():
        reason = f"no time under {roles['time_column']!r}, so taken as the earliest"
        table.report(reason, table.lines[lacking & usable])
        times.values[lacking] = times.values[~lacking].min()
    steps = [Step(name="rows read", rows=len(rows), users=len(user_ids), items=len(item_ids))]
    rows = rows if usable.all() else rows.take(usable)
    steps.append(
        steps[0].model_copy(update={"name": "usable rows"}) if usable.all() else Step.of("usable rows", rows)
    )
    resolved = {**values.resolved, "date_order": times and times.date_order}
    return Interactions(Log(user_ids, item_ids, rows), bool(times and times.dated), resolved, steps)


def _fill_blanks(table: Table, roles: dict[str, str], options: ReadOptions) -> None:
    """Some exports give the buyer, the date and the status only on an order's first line."""
    user, basket = roles["user_column"], roles.get("basket_column")
    shared = [user, *filter(None, [roles.get("time_column")])]
    if basket:
        statuses = [column for column in roles.values() if has_word(column, "status")]
        texts, codes = table.distinct(basket)
        for column in (*shared, *statuses):
            if (blank := table.is_blank(column)).any():
                givers = np.full(len(texts), -1, np.int32)
                givers[codes[~blank]] = np.arange(len(codes), dtype=np.int32)[~blank]
                givers[texts == ""] = -1
                sources = looked_up(givers, codes)
                table.copy_cells(column, blank & (sources >= 0), sources)
    if continued_rows(table, user, blank := table.is_blank(user), options):
        for column in filter(None, [*shared, basket]):
            rows = blank & table.is_blank(column)
            table.copy_cells(column, rows, rows_above(rows))


def _baskets(table: Table, column: str) -> NDArray[np.int64]:
    texts, codes = table.distinct(column)
    ids = id_texts(texts).to_numpy(object)
    return looked_up(np.where(ids == "", 0, pd.util.hash_array(ids, categorize=False).view(np.int64)), codes)


def _values(table: Table, roles: dict[str, str], options: ReadOptions) -> Values:
    """Any column can say that a row is no like. Otherwise a rating counts before an event or a quantity."""
    if "value_column" not in roles and (options.min_rating is not None or options.value_kind):
        raise Question(
            f"`min_rating` and `value_kind` need a column of numbers, and none was found in {table.name}. "
            "Name it with `value_column`.",
            "value_column",
            table.columns,
        )
    found = []
    if column := roles.get("quantity_column"):
        found.append(read_counts(table, column))
    if column := roles.get("value_column"):
        found.append(read_values(table, column, options))
    if column := roles.get("event_column"):
        is_rated = bool(found) and found[-1].resolved["value_kind"] != "count"
        found.insert(len(found) - is_rated, read_events(table, column, options))
    if not found:
        table.notes.append("There is no rating, count or event column, so every row is a like.")
        return Values(np.broadcast_to(np.float32(LIKE), len(table.lines)), {})
    weights = found[0].weights
    for later in found[1:]:
        # A view has no quantity, so a count of 0 gives way too.
        stands = np.isnan(later.weights) | ((weights <= 0) & (weights != NOTHING) & (later.weights > 0))
        weights = np.where(stands, weights, later.weights)
    resolved = {key: value for values in found for key, value in values.resolved.items()}
    if "value_column" not in roles:
        resolved.pop("value_kind", None)
    return Values(weights, resolved, next((v.amounts for v in found if v.amounts is not None), None))


def _times(table: Table, roles: dict[str, str], options: ReadOptions) -> Times | None:
    if (column := roles.get("time_column")) is None:
        return None
    times = read_times(table, column, options.date_order)
    lacking = ~np.isfinite(times.values)
    if lacking.all() or (lacking.mean() > 0.5 and (lacking & ~table.is_blank(column)).mean() > 0.5):
        trouble = f"{table.cite(column, lacking)}, which is not a date. Write dates like 2024-01-31"
        if options.time_column:
            raise EcfError(f'{trouble}, or set `time_column="none"`.')
        table.notes.append(f"Times are not used. {trouble}.")
        return None
    if times.dated and not np.any(times.values[:999] % 86_400):
        free = (c for c in free_columns(table, roles.values()) if has_word(c, "time"))
        if clock := next((c for c in free if table.filled_sample(c).str.fullmatch(CLOCK).all()), None):
            times.values[:] += clock_seconds(table, clock)
    return times
