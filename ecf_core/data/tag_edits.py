"""An editor's choices about tags: hide one from the labels, merge it into another, or add it to an item."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import csr_array

from ecf_core.arrays import indicator
from ecf_core.data.dataset import Dataset
from ecf_core.data.derived_tags import derive_tags
from ecf_core.data.reading.names import plain
from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.sources import read_texts
from ecf_core.data.reading.table import listed
from ecf_core.data.report import Report
from ecf_core.data.tag_set import TagSet
from ecf_core.errors import EcfError

# Each tag and what it becomes: another tag, nothing, or itself to undo an edit.
Edits = Mapping[str, str | None]

_NOTE = "Tag edits that match no tag"


def retagged(data: Dataset, **options: Any) -> Dataset:
    """A run's data, for training again. Of the reading options, only `tag_edits` can still apply."""
    edits = ReadOptions(**options).tag_edits
    if others := [option for option, value in options.items() if option != "tag_edits" and value]:
        raise EcfError(f"A run's data has been read already, so `{others[0]}` cannot apply. Leave it out.")
    if data.derived_tags is None and not data.report.options.get("no_derived_tags"):  # as in format 2
        cells = pd.DataFrame() if data.other_columns is None else data.other_columns
        data = replace(data, derived_tags=derive_tags(data.given_titles, cells, data.tags))
    return with_tag_edits(data, edits) if edits else data


def edits_in(report: Report) -> dict[str, str | None]:
    return {**dict.fromkeys(report.hidden_tags), **report.merged_tags}


def with_tag_edits(data: Dataset, edits: Edits | Path) -> Dataset:
    """These on top of the edits that the data has."""
    given = read_edits(edits) if isinstance(edits, Path) else edits
    tags = tags_as_read(data)
    every = tags if data.derived_tags is None else TagSet.union([tags, data.derived_tags])

    def spelt(name: str) -> str:
        return name.strip() if (number := every.find(name)) is None else str(every.names[number])

    wanted = {
        spelt(tag): spelt(to) if to else None for tag, to in [*edits_in(data.report).items(), *given.items()]
    }
    merges = {tag: to for tag, to in wanted.items() if to and to != tag}
    merges = {tag: _final(tag, merges) for tag in merges}
    own = tags.renamed(merges)
    notes = [note for note in data.report.notes if not note.startswith(_NOTE)]
    if unknown := [tag for tag in given if every.find(tag) is None and spelt(tag) not in own.names]:
        notes.append(f"{_NOTE}, which are kept in case one appears: {listed(unknown)}.")
    hidden = tuple(sorted(tag for tag, to in wanted.items() if not to))
    changes = {"hidden_tags": hidden, "merged_tags": merges, "added_tags": (), "notes": tuple(notes)}
    edited = replace(
        data,
        tags=own.names,
        item_tags=own.items,
        tag_sources=own.source_by_name,
        unmerged_tags=tags if merges else None,
        report=data.report.model_copy(update=changes),
    )
    accepted = ((item, edited.find_tag(tag)) for item, tag in data.report.added_tags if item in data.items)
    return with_tags(edited, [(item, own.names[tag]) for item, tag in accepted if tag is not None])


def tags_as_read(data: Dataset) -> TagSet:
    """The user's own, before any were merged or accepted."""
    return with_tags(data, ()).own_tags if data.unmerged_tags is None else data.unmerged_tags


def with_tags(data: Dataset, pairs: Iterable[tuple[str, str]]) -> Dataset:
    """The user's own tags and these (item, tag) pairs, in place of any added before. All must be known."""

    def marked(pairs: Iterable[tuple[str, str]]) -> csr_array:
        rows = pd.DataFrame(list(pairs), columns=["item", "tag"], dtype=str)
        return indicator(
            data.items.get_indexer(rows["item"]), data.tags.get_indexer(rows["tag"]), data.item_tags.shape
        )

    own = data.item_tags > marked(data.report.added_tags)
    items, tags = (marked(pairs) > own).nonzero()
    added = tuple(zip(data.items[items].tolist(), data.tags[tags].tolist(), strict=True))
    return replace(
        data,
        item_tags=(own + marked(added)).sorted_indices(),
        report=data.report.model_copy(update={"added_tags": added}),
    )


def _final(tag: str, merges: dict[str, str]) -> str:
    path = [tag]
    while path[-1] in merges:
        if merges[path[-1]] in path:
            raise EcfError(f"The tags {listed(path)} are merged into each other. Keep one of them.")
        path.append(merges[path[-1]])
    return path[-1]


def read_edits(path: Path) -> Edits:
    table = read_texts(path, "tag edits", ["tag", "becomes"]).rename(columns=plain)
    if set(table.columns) not in ({"tag"}, {"tag", "becomes"}):
        raise EcfError(f"{path.name} has the columns {listed(table.columns)}. Give 'tag' and 'becomes'.")
    table = table.reindex(columns=["tag", "becomes"], fill_value="").query("tag != ''")
    return dict(zip(table["tag"], table["becomes"], strict=True))
