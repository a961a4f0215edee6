"""Which tags may be suggested, and to which items. Derived tags are not among a data set's own."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first, indicator
from ecf_core.data.dataset import Dataset
from ecf_core.data.reading.tags import is_no_tag
from ecf_core.errors import EcfError

MOST_TAGS = 1000
FEWEST_TAGGED_ITEMS = 50


def suggestible_tags(data: Dataset) -> NDArray[np.intp]:
    """The commonest of the user's own tags that are not hidden. Refuses if too few items have any."""
    shown = np.flatnonzero(~data.tags.isin(data.report.hidden_tags))
    if not len(shown):
        raise EcfError(
            "These items have no tags of their own, so none can be missing: words from titles, decades and "
            "hidden tags are never suggested. Train with a column of tags, genres or categories."
        )
    tags = np.sort(shown[best_first(data.tag_counts[shown], MOST_TAGS)])
    if np.count_nonzero(np.diff(data.item_tags[:, tags].indptr)) < FEWEST_TAGGED_ITEMS:
        raise EcfError(
            f"Suggestions are tested on known tags, which takes {FEWEST_TAGGED_ITEMS} tagged items."
        )
    return tags


def one_value_columns(data: Dataset) -> NDArray[np.intp]:
    """For each tag, the number of its column if that holds one value an item, as a brand does, or else -1."""
    names = [column.name for column in data.report.tag_columns if column.one_value]
    return pd.Index(names, dtype=str).get_indexer(data.own_tags.sources)


def barred_tags(item_tags: csr_array, columns: NDArray[np.intp], tags: NDArray[np.intp]) -> NDArray[np.bool_]:
    """Items × `tags`: those that an item has, and those of a one-value column in which it has any."""
    single = np.flatnonzero(columns >= 0)
    # The last column, which -1 picks, stays empty.
    filled = item_tags @ indicator(single, columns[single], (len(columns), columns.max() + 2))
    return (item_tags[:, tags].toarray() > 0) | (filled.toarray() > 0)[:, columns[tags]]


def is_taken(data: Dataset, items: NDArray[np.integer], tags: NDArray[np.integer]) -> NDArray[np.bool_]:
    """Whether each pair's one-value cell holds anything, even a value that was too rare to become a tag."""
    taken, sources = np.zeros(len(items), bool), data.own_tags.sources.to_numpy(object)[tags]
    for column in data.report.tag_columns:
        others = {} if data.other_columns is None else data.other_columns
        cells = others.get(column.name, data.tag_cells)
        if column.one_value and cells is not None:
            taken |= (sources == column.name) & ~np.fromiter(map(is_no_tag, cells.tolist()), bool)[items]
    return taken


def pair_codes(data: Dataset, items: ArrayLike, tags: ArrayLike) -> NDArray[np.int64]:
    """One number for each (item, tag) pair."""
    return np.asarray(items, np.int64) * len(data.tags) + np.asarray(tags, np.int64)
