"""Removes users or items from a data set, leaving no trace of them in it."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset, Id, id_text
from ecf_core.data.events import Log
from ecf_core.data.original_items import OriginalItems
from ecf_core.data.rebuild import items_of, log_of, rebuilt
from ecf_core.data.report import Step


def forgetting(data: Dataset, users: Iterable[Id] = (), items: Iterable[Id] = ()) -> Dataset:
    """The report says how many of the ids were found. Its earlier notes go, as they cite ids and cells."""
    gone_users, gone_items = (
        pd.Index([id_text(one) for one in ids], dtype=str).unique() for ids in (users, items)
    )
    (log, dated), catalogue = log_of(data), items_of(data)
    notes = [
        f"Forgotten {kind}: {wanted.isin(known).sum():,} of the {len(wanted):,} given were in the data."
        for kind, wanted, known in (
            ("users", gone_users, log.user_ids),
            ("items", gone_items, log.item_ids.union(catalogue.ids)),
        )
        if len(wanted)
    ]
    user_ids, item_ids = (
        log.user_ids[~log.user_ids.isin(gone_users)],
        log.item_ids[~log.item_ids.isin(gone_items)],
    )
    rows = log.among(user_ids, item_ids)
    rows = rows.take((rows.users >= 0) & (rows.items >= 0))
    original = catalogue.original and _without_rows(catalogue.original, gone_items)
    if catalogue.original and not original:
        notes.append(
            f"The run no longer holds {catalogue.original.name}, which has rows for forgotten items."
        )
    catalogue = replace(catalogue.without(gone_items), original=original)
    steps = (Step.of("rows before", log.rows), Step.of("without the forgotten", rows))
    report = data.report.model_copy(update={"notes": tuple(notes), "steps": steps})
    return rebuilt(data, Log(user_ids, item_ids, rows), dated, catalogue, report)


def _without_rows(original: OriginalItems, items: pd.Index) -> OriginalItems | None:
    """A text file loses those items' lines. Any other could keep them out of sight, so it goes whole."""
    is_gone = original.rows["item"].isin(items).to_numpy()
    if not is_gone.any():
        return original
    if original.form.kind != "text":
        return None
    text = original.content.decode(original.form.encoding)
    lines = np.array(re.findall(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+", text), object)
    starts = original.rows["line"].to_numpy()
    row_of_line = np.searchsorted(starts, np.arange(1, len(lines) + 1), "right") - 1
    is_dropped = (row_of_line >= 0) & is_gone[row_of_line]
    rows = original.rows.assign(line=starts - is_dropped.cumsum()[starts - 1])[~is_gone]
    content = "".join(lines[~is_dropped]).encode(original.form.encoding)
    return replace(original, content=content, rows=rows.reset_index(drop=True))
