"""Makes a `Dataset` of a log and a catalogue, and applies the filters."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ecf_core.data.catalogue import Catalogue
from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import derive_tags
from ecf_core.data.events import LIKE, Events, Log
from ecf_core.data.lookups import counted, is_among, looked_up
from ecf_core.data.outcomes import in_pair_order, k_core, standing
from ecf_core.data.reading.table import listed
from ecf_core.data.report import Report, Step
from ecf_core.errors import EcfError

_IDS_SHOWN = 3


def build_dataset(name: str, log: Log, dated: bool, catalogue: Catalogue, report: Report) -> Dataset:
    """`report` is what reading has found so far."""
    user_ids, item_ids, least_likes = log.user_ids, log.item_ids, report.options.get("k_core", 0)
    rows = in_pair_order(log.rows)
    del log  # frees the rows as they came
    steps, notes = list(report.steps), list(report.notes)
    if rows.times is not None and len(rows) and rows.times.min() == rows.times.max():
        notes.append("Times are not used: there are not two different ones.")
        rows = replace(rows, times=None)
    pairs = np.count_nonzero(rows.ends_pair())
    steps.append(steps[-1].model_copy(update={"name": "repeats merged", "rows": int(pairs)}))

    is_like, is_dislike = standing(rows)
    if taken_back := np.count_nonzero(rows.weights > 0) - np.count_nonzero(is_like):
        notes.append(f"Likes that a later return, dislike or withdrawal took back: {taken_back:,}.")
    events = rows.take(is_like)
    likes, like_times = events.latest((len(user_ids), len(item_ids)))
    if repeats := len(events) - likes.nnz:
        notes.append(f"Likes that repeat a user and item, which count as repeats: {repeats:,}.")
    if likes.nnz < pairs:
        steps.append(_step("likes", likes))
    if least_likes:
        kept_users, kept_items = k_core(likes, least_likes)
        in_core = looked_up(kept_users, rows.users) & looked_up(kept_items, rows.items)
        is_like, is_dislike = is_like & in_core, is_dislike & in_core
        likes, like_times = (events := rows.take(is_like)).latest(likes.shape)
        steps.append(_step(f"{least_likes}-core", likes))
    if not likes.nnz:
        raise _nothing_left(steps, report)
    others = rows.take(~is_like)
    del rows
    dislikes = (
        Events(others.users, others.items, others.weights).take(is_dislike[~is_like]).latest(likes.shape)[0]
    )

    has_rows = np.diff(likes.indptr) + np.diff(dislikes.indptr) > 0
    used_items = item_ids[
        counted(likes.indices, len(item_ids)) + counted(dislikes.indices, len(item_ids)) > 0
    ]
    items = used_items if least_likes else used_items.union(catalogue.ids).sort_values()
    user_numbers, item_numbers = (
        has_rows.cumsum(dtype=np.int32) - 1,
        items.get_indexer(item_ids).astype(np.int32),
    )

    def renumbered(marks: csr_array) -> csr_array:
        columns = marks.indices if items.equals(item_ids) else looked_up(item_numbers, marks.indices)
        return csr_array(
            (marks.data, columns, marks.indptr[np.append(True, has_rows)]), (has_rows.sum(), len(items))
        )

    like_rows = None
    if (
        len(events) > likes.nnz
        or events.arrays.keys() & {"baskets", "amounts"}
        or events.weights.min() < LIKE
    ):
        like_rows = replace(
            events, users=looked_up(user_numbers, events.users), items=looked_up(item_numbers, events.items)
        )
    columns = {o: name for o, name in report.columns.items() if o != "time_column" or like_times is not None}
    report = report.model_copy(update={"columns": columns, "steps": tuple(steps), "notes": tuple(notes)})
    return Dataset(
        name=name,
        users=user_ids[has_rows],
        items=items,
        likes=renumbered(likes),
        dislikes=renumbered(dislikes),
        like_times=like_times,
        dated=dated and like_times is not None,
        like_rows=like_rows,
        other_rows=Log(user_ids, item_ids, others) if len(others) else None,
        **_item_fields(catalogue, items, used_items, report),
    )


def _step(name: str, likes: csr_array) -> Step:
    users, items = np.diff(likes.indptr), counted(likes.indices, likes.shape[1])
    return Step(name=name, rows=likes.nnz, users=int((users > 0).sum()), items=int((items > 0).sum()))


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
        (f"no row in {catalogue.file_name}", catalogue.file_name, ~is_among(items, catalogue.ids)),
        ("no title", catalogue.title_column, titles == ""),
        ("no tags", len(tags.names), np.diff(tags.items.indptr) == 0),
        ("no interactions", True, ~is_among(items, used_items)),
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
        "tag_sources": tags.source_by_name,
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
