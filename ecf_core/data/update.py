"""A run's data with next week's rows, a newer items file, or both."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset
from ecf_core.data.events import DISLIKE, WITHDRAWAL, Log
from ecf_core.data.outcomes import Mask
from ecf_core.data.reading.later_files import read_later_items, read_later_rows
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.sources import TableSource, opened
from ecf_core.data.rebuild import items_of, log_of, rebuilt
from ecf_core.data.report import Step
from ecf_core.data.tag_edits import with_tag_edits
from ecf_core.errors import EcfError


def merged(
    data: Dataset, interactions: TableSource | None = None, items: TableSource | None = None, **options: Any
) -> Dataset:
    """The files are read as the data's own were, unless `options` say otherwise. They may repeat old rows."""
    given, (log, dated), catalogue = ReadOptions(**options), log_of(data), items_of(data)
    kept_options = data.report.options | given.model_dump(exclude_defaults=True, exclude={"tag_edits"})
    before, found, tables = Step.of("rows before", log.rows), data.report, []
    if items is not None:
        with opened(items, ReadOptions(**kept_options), "items") as table:
            catalogue = read_later_items(table, data, given).over(catalogue)
        tables.append(table)
    if interactions is not None:
        with opened(interactions, ReadOptions(**kept_options)) as table:
            later = read_later_rows(table, data, given)
        _check_times(log, dated, later.interactions.log, later.interactions.dated, table.name)
        (log, repeated), found = _joined(log, later.interactions.log), later.report
        catalogue = catalogue.over(later.catalogue) if len(later.catalogue.ids) else catalogue
        if repeated:
            table.notes.append(
                f"Rows of {table.name} that the run has already, which count once: {repeated:,}."
            )
        tables.append(table)
    changes = {
        "options": kept_options,
        "columns": data.report.columns | found.columns,
        "resolved": data.report.resolved | found.resolved,
        "steps": (before, Step.of("with the new rows", log.rows)),
        "problems": tuple(problem for table in tables for problem in table.problems),
        "notes": tuple(note for table in tables for note in table.notes),
    }
    newer = rebuilt(data, log, dated, catalogue, data.report.model_copy(update=changes))
    return with_tag_edits(newer, given.tag_edits) if given.tag_edits else newer


def _check_times(old: Log, dated: bool, new: Log, new_dated: bool, name: str) -> None:
    if old.rows.times is not None and (new.rows.times is None or dated != new_dated):
        kind = "dates" if dated else "times that are plain numbers"
        raise EcfError(
            f"The run has {kind}, and {name} has none like them. Add them, or check `time_column`."
        )


def _joined(old: Log, new: Log) -> tuple[Log, int]:
    """Both, with a repeated row in its newer form alone, and how many were repeated."""
    both = Log.joined([old, new])
    rows, is_given = both.rows, np.arange(len(both.rows)) >= len(old.rows)
    pairs = rows.users.astype(np.int64) * len(both.item_ids) + rows.items
    # Only a user and an item that both logs have can be repeated.
    shared = np.flatnonzero(np.isin(pairs, np.intersect1d(pairs[is_given], pairs[~is_given])))
    some, given = rows.take(shared), is_given[shared]
    times = np.zeros(len(some)) if some.times is None else some.times
    moments = _hashes(pairs[shared], times)

    kinds = _hashes(moments, some.weights)
    baskets = np.zeros(len(some), np.int64) if some.baskets is None else some.baskets
    repeats = _matched(_hashes(kinds, baskets), given, np.ones(len(some), bool))
    # Format 2 kept no orders.
    repeats |= _matched(kinds, given, ~repeats & (given | (baskets == 0)))
    # A rating that was changed in place has the old one's time, or no time at all.
    against = moments[given & np.isin(some.weights, (DISLIKE, WITHDRAWAL))]
    is_replaced = ~given & (repeats | ((some.weights > 0) & np.isin(moments, against)))
    kept = np.ones(len(rows), bool)
    kept[shared[is_replaced]] = False
    return replace(both, rows=rows.take(kept)), int((repeats & given).sum())


def _hashes(*columns: np.ndarray) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(dict(enumerate(columns))), index=False).to_numpy()


def _matched(keys: np.ndarray, is_given: Mask, among: Mask) -> Mask:
    """Pairs off old and given rows with equal keys, one for one: two like purchases stay two."""
    counts = pd.DataFrame({"given": is_given & among, "old": ~is_given & among}).groupby(keys)
    seen, totals = counts.cumsum(), counts.transform("sum")
    return among & np.where(is_given, seen["given"] <= totals["old"], seen["old"] <= totals["given"])
