"""Takes a data set apart into its log and its catalogue, and makes it again when they have changed."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ecf_core.data.build import build_dataset
from ecf_core.data.catalogue import Catalogue
from ecf_core.data.dataset import Dataset
from ecf_core.data.events import DISLIKE, Events, Log
from ecf_core.data.reading.later_files import read_kept_items
from ecf_core.data.reading.times import as_seconds
from ecf_core.data.report import Report
from ecf_core.data.tag_edits import tags_as_read, with_tag_edits


def log_of(data: Dataset) -> tuple[Log, bool]:
    """Every row that the data was made of, and whether their times are dates."""
    likes, others, dated = data.events, data.other_rows, data.dated
    if likes.times is not None and not dated:  # format 2 kept milliseconds as they came
        times, dated, _ = as_seconds(likes.times, data.report.columns.get("time_column", ""))
        likes = replace(likes, times=times)
    if others is None:  # and kept no time for a dislike
        earliest = None if likes.times is None else np.full(data.dislikes.nnz, likes.times.min())
        others = Log(
            data.users, data.items, Events.one_for_each(data.dislikes * np.float32(DISLIKE), earliest)
        )
    return Log.joined([Log(data.users, data.items, likes), others]), dated


def items_of(data: Dataset) -> Catalogue:
    report, tags = data.report, tags_as_read(data)
    cells = (
        pd.DataFrame(index=data.items)
        if data.other_columns is None
        else data.other_columns.set_axis(data.items)
    )
    if data.tag_cells is not None:
        cells = cells.assign(**{report.tag_columns[0].name: data.tag_cells})
    pairs = tags.pairs()
    typed = {name: name.removesuffix(f" ({source})") for name, source in tags.source_by_name.items()}
    own = Catalogue(
        titles=pd.Series(data.given_titles, data.items),
        cells=cells,
        tags=pairs.assign(item=data.items[pairs["item"]], tag=pairs["tag"].map(typed)),
        tag_columns=report.tag_columns,
        title_column=report.columns.get("title_column"),
        id_column=report.columns.get("catalogue_item_column"),
        headings=report.item_headings,
        original=data.original_items,
    )
    # The file has the items and tags that the filters left out, and more rows may now bring them in.
    is_filtered = report.options.keys() & {"k_core", "min_tag_items"}
    return read_kept_items(data).over(own) if data.original_items and is_filtered else own


def rebuilt(data: Dataset, log: Log, dated: bool, catalogue: Catalogue, report: Report) -> Dataset:
    """As `build_dataset`, with the editors' choices and accepted tags of `data`."""
    newer = build_dataset(data.name, log, dated, catalogue, report)
    newer = replace(newer, catalogue=data.catalogue, decisions_folder=data.decisions_folder)
    return with_tag_edits(replace(newer, unmerged_tags=newer.own_tags), {})
