"""Makes a `Dataset` of a log and a catalogue, and applies the filters."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.catalogue import Catalogue
from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import derive_tags
from ecf_core.data.events import LIKE, Events, Log
from ecf_core.data.outcomes import Mask, k_core, pair_order, standing
from ecf_core.data.reading.table import listed
from ecf_core.data.report import Report, Step
from ecf_core.errors import EcfError

_IDS_SHOWN = 3


def build_dataset(name: str, log: Log, dated: bool, catalogue: Catalogue, report: Report) -> Dataset:
    """`report` is what reading has found so far."""
    user_ids, item_ids, least_likes = log.user_ids, log.item_ids, report.options.get("k_core", 0)
    order, arrays = pair_order(log.rows), log.rows.arrays
    del log  # each array is freed as its sorted copy is made
    rows = Events(**{key: _reordered(arrays.pop(key), order) for key in list(arrays)})
    del order
    notes = []
    if rows.times is not None and len(rows) and rows.times.min() == rows.times.max():
        notes.append("Times are not used: there are not two different ones.")
        rows = replace(rows, times=None)

    is_like, is_dislike = standing(rows)
    ends, steps = rows.ends_pair(), list(report.steps)
    steps.append(steps[-1].model_copy(update={"name": "repeats merged", "rows": int(ends.sum())}))
    if taken_back := int(((rows.weights > 0) & ~is_like).sum()):
        notes.append(f"Likes that a later return, dislike or withdrawal took back: {taken_back:,}.")
    liked = Events(rows.users, rows.items, rows.weights).take(is_like) if not is_like.all() else rows
    if not (last := liked.ends_pair()).all():
        notes.append(f"Likes that repeat a user and item, which count as repeats: {(~last).sum():,}.")
        liked = Events(liked.users, liked.items, liked.weights).take(last)
    if len(liked) < steps[-1].rows:
        steps.append(Step.of("likes", liked))
    if least_likes:
        kept_users, kept_items = k_core(liked.users, liked.items, least_likes, (len(user_ids), len(item_ids)))
        steps.append(
            Step.of(f"{least_likes}-core", liked.take(kept_users[liked.users] & kept_items[liked.items]))
        )
        in_core = kept_users[rows.users] & kept_items[rows.items]
        is_like, is_dislike = is_like & in_core, is_dislike & in_core
    del liked
    if not is_like.any():
        raise _nothing_left(steps, report)

    counts = is_like | is_dislike
    has_rows, used_items = (
        _used(rows.users, counts, len(user_ids)),
        item_ids[_used(rows.items, counts, len(item_ids))],
    )
    users = user_ids if has_rows.all() else user_ids[has_rows]
    items = used_items if least_likes else used_items.union(catalogue.ids).sort_values()
    user_numbers = None if has_rows.all() else has_rows.cumsum(dtype=np.int32) - 1
    item_numbers = None if items.equals(item_ids) else items.get_indexer(item_ids).astype(np.int32)

    def renumbered(some: Events) -> Events:
        some = some if user_numbers is None else replace(some, users=user_numbers[some.users])
        return some if item_numbers is None else replace(some, items=item_numbers[some.items])

    shape = len(users), len(items)
    others = None if is_like.all() else Log(user_ids, item_ids, rows.take(~is_like))
    dislikes = renumbered(Events(rows.users, rows.items, rows.weights).take(is_dislike)).latest(shape)[0]
    events = renumbered(rows if others is None else rows.take(is_like))
    del rows
    likes, like_times = events.latest(shape)
    is_plain = len(events) == likes.nnz and events.baskets is None and events.amounts is None
    return Dataset(
        name=name,
        users=users,
        items=items,
        likes=likes,
        dislikes=dislikes,
        like_times=like_times,
        dated=dated and like_times is not None,
        like_rows=None if is_plain and (events.weights == LIKE).all() else events,
        other_rows=others,
        **_item_fields(
            catalogue,
            items,
            used_items,
            report.model_copy(update={"steps": tuple(steps), "notes": (*report.notes, *notes)}),
        ),
    )


def _reordered(array: np.ndarray, order: NDArray[np.int32]) -> np.ndarray:
    return array if array.strides == (0,) else array[order]  # a constant takes no memory


def _used(numbers: NDArray[np.int32], rows: Mask, count: int) -> Mask:
    used = np.zeros(count, bool)
    used[numbers if rows.all() else numbers[rows]] = True
    return used


def _item_fields(
    catalogue: Catalogue, items: pd.Index, used_items: pd.Index, report: Report
) -> dict[str, Any]:
    every, least_items = catalogue.tag_set(items), report.options.get("min_tag_items", 1)
    tags = every.without(every.names[every.counts < least_items])
    titles = pd.Index(catalogue.titles.reindex(items, fill_value=""), dtype=str)
    cells = catalogue.cells.reindex(items, fill_value="").reset_index(drop=True)
    derived = None if report.options.get("no_derived_tags") else derive_tags(titles, cells, tags.names)

    notes = []
    if rare := len(every.names) - len(tags.names):
        notes.append(f"Tags left out for having under {least_items:,} items: {rare:,}.")
    if derived is not None and len(derived.names):
        made = ", ".join(
            f"{count:,} from {source!r}" for source, count in derived.sources.value_counts().items()
        )
        notes.append(f"Tags made for labels alone: {made}.")
    for lack, applies, lacking in (
        (f"no row in {catalogue.file_name}", catalogue.file_name, ~items.isin(catalogue.ids)),
        ("no title", catalogue.title_column, titles == ""),
        ("no tags", len(tags.names), np.diff(tags.items.indptr) == 0),
        ("no interactions", True, ~items.isin(used_items)),
    ):
        if applies and lacking.any():
            examples = listed(items[lacking], _IDS_SHOWN)
            notes.append(f"Items with {lack}, which are kept: {lacking.sum():,} ({examples}).")

    forms = [form for form in catalogue.tag_columns if form.form != "flag"]
    columns = {"catalogue_item_column": catalogue.id_column, "title_column": catalogue.title_column}
    columns["tags_column"] = ", ".join(form.name for form in forms)
    # With no file to edit, a corrected table is rebuilt from these cells.
    only = forms[0] if len(catalogue.tag_columns) == len(forms) == 1 and forms[0].name in cells else None
    tag_cells = pd.Index(cells.pop(only.name)) if only else None
    is_joined = only and only.form == "joined"
    changes = {
        "columns": report.columns | {option: column for option, column in columns.items() if column},
        "tag_columns": catalogue.tag_columns,
        "notes": (*report.notes, *notes),
        "item_headings": catalogue.headings,
        "tag_joiner": only.joiner if only and is_joined else None,
    }
    return {
        "tags": tags.names,
        "item_tags": tags.items,
        "tag_sources": dict(zip(tags.names.tolist(), tags.sources.tolist(), strict=True)),
        "derived_tags": derived,
        "titles": items.where(titles == "", titles),
        "other_columns": cells,
        "tag_cells": tag_cells,
        "original_items": catalogue.original,
        "report": report.model_copy(update=changes),
    }


def _nothing_left(steps: list[Step], report: Report) -> EcfError:
    counts = "; ".join(f"{step.name}: {step.rows:,}" for step in steps)
    if not steps[1].rows:
        advice = (
            f"The rows have {', or '.join(problem.reason for problem in report.problems)}: check the columns"
        )
    elif report.options.get("k_core") and steps[-2].rows:
        advice = "Lower `k_core`"
    else:
        advice = "Lower `min_rating`" if "min_rating" in report.resolved else "Check `value_column`"
    return EcfError(f"No likes are left ({counts}). {advice}.")
