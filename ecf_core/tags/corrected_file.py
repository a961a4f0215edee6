"""Add tags to a data set, and give its items table back with them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

import pandas as pd

from ecf_core.arrays import indicator
from ecf_core.data.dataset import Dataset

_USUAL_HEADINGS = {"catalogue_item_column": "item", "title_column": "title", "tags_column": "tags"}


def with_tags(data: Dataset, pairs: Iterable[tuple[str, str]]) -> Dataset:
    """The items file's tags and these (item, tag) pairs, in place of any added before.

    Items that the catalogue lacks are passed over.
    """
    items, tags = data.item_tags.nonzero()
    own = set(zip(data.items[items].tolist(), data.tags[tags].tolist(), strict=True)) - {
        *data.report.added_tags
    }
    spelling = {tag.casefold(): tag for tag in data.tags}
    added = {
        (item, spelling.setdefault(tag.casefold(), tag)) for item, tag in pairs if item in data.items
    } - own
    every = pd.DataFrame([*own, *added], columns=["item", "tag"])
    numbers, names = pd.factorize(every["tag"], sort=True)
    return replace(
        data,
        tags=pd.Index(names),
        item_tags=indicator(data.items.get_indexer(every["item"]), numbers, (len(data.items), len(names))),
        report=data.report.model_copy(update={"added_tags": tuple(sorted(added))}),
    )


def items_table(data: Dataset) -> pd.DataFrame:
    """Under the file's own headings, in its order of columns, so that it can take that file's place."""
    report, others = data.report, data.other_columns
    parts = dict(zip(_USUAL_HEADINGS, (data.items, data.titles, _tag_cells(data)), strict=True))
    if report.item_headings and "title_column" not in report.columns:
        del parts["title_column"]
    table = {} if others is None else {name: cells.to_numpy() for name, cells in others.items()}
    for role, cells in parts.items():
        heading = report.columns.get(role, "")
        if not heading or heading.isdigit():  # a file without a header has only numbers
            heading = _USUAL_HEADINGS[role]
        if heading in table:
            table[f"{heading} (original)"] = table[heading]
        table[heading] = cells
    places = {heading: place for place, heading in enumerate(report.item_headings)}
    return pd.DataFrame(table)[sorted(table, key=lambda heading: places.get(heading, len(places)))]


def _tag_cells(data: Dataset) -> list[str] | list[list[str]]:
    """Cells of joined tags stay as typed, with the added ones at the end. Other forms become lists."""
    if data.tag_cells is None or data.report.tag_joiner is None:
        return [tags.copy() for tags in data.tag_lists]
    added = defaultdict(list)
    for item, tag in data.report.added_tags:
        added[item].append(tag)
    cells = zip(data.items.tolist(), data.tag_cells.tolist(), strict=True)
    return [data.report.tag_joiner.join(filter(None, [cell, *added[item]])) for item, cell in cells]
