"""Interactions and a catalogue as sparse arrays. An "id" is the user's text; a "number" is our position."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.events import Events, Log, recency_ranks
from ecf_core.data.lookups import counted
from ecf_core.data.original_items import OriginalItems
from ecf_core.data.report import Report, TagColumn
from ecf_core.data.tag_set import TagSet, tag_key
from ecf_core.errors import unknown

Id = str | int | float
EXACT_BELOW = 2.0**53
UNNAMED = "data"  # the name of a data set made from DataFrames


def id_text(value: object) -> str:
    """7, 7.0 and "7" are one id: pandas turns integers into floats beside a gap, or in a row of ratings."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating) and value.is_integer() and -EXACT_BELOW < value < EXACT_BELOW:
        return f"{value:.0f}"
    return str(value).strip()


@dataclass(frozen=True, eq=False, repr=False)
class Dataset:
    """Users, items and tags are in sorted order, so the order of the input rows changes nothing."""

    name: str
    users: pd.Index
    items: pd.Index
    tags: pd.Index
    titles: pd.Index  # one for each item; its id where it has none
    likes: csr_array  # users × items
    dislikes: csr_array  # users × items: rated low, so neither learned from nor recommended
    item_tags: csr_array  # items × tags
    like_times: NDArray[np.float64] | None = None  # in step with likes.indices; larger is later
    other_columns: pd.DataFrame | None = None  # the rest of the items file as text, one row for each item
    tag_cells: pd.Index | None = None  # each item's tags as typed, where `report.tag_joiner` joins them
    report: Report = field(default_factory=Report)
    dated: bool = False  # times are seconds since 1970 UTC, and not just an order
    like_rows: Events | None = None  # None where `likes` and `like_times` say it all; see `events`
    other_rows: Log | None = None  # dislikes, returns and what the filters left out, for later updates
    tag_sources: dict[str, str] = field(default_factory=dict)  # each own tag's column, if not the first
    unmerged_tags: TagSet | None = None  # the own tags as they were read, if an editor has merged some
    derived_tags: TagSet | None = None  # decades, price bands and title phrases
    original_items: OriginalItems | None = None
    catalogue: str | None = None  # whose tag decisions apply; set when a run is opened
    decisions_folder: Path | None = None  # where they are kept, if not in the artifacts folder

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}: {self.summary}>"

    @property
    def counts(self) -> dict[str, int]:
        return {
            "users": len(self.users),
            "items": len(self.items),
            "likes": self.likes.nnz,
            "tags": len(self.tags),
        }

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())
        derived = 0 if self.derived_tags is None else len(self.derived_tags.names)
        return f"{counts} and {derived:,} derived ones" if derived else counts

    @cached_property
    def popularity(self) -> NDArray[np.intp]:
        """How many users like each item."""
        return counted(self.likes.indices, len(self.items))

    @cached_property
    def events(self) -> Events:
        """Every row that is a like, with repeats kept."""
        return Events.one_for_each(self.likes, self.like_times) if self.like_rows is None else self.like_rows

    @cached_property
    def histories(self) -> csr_array:
        """The likes, each as 1 + how many of that user's are strictly later. All 1 without times."""
        return self.likes if self.like_times is None else recency_ranks(self.likes, self.like_times)

    def keeping(self, chosen: NDArray[np.bool_]) -> "Dataset":
        """The same users, items and dislikes, with only the chosen `events`."""
        rows = self.events.take(chosen)
        likes, times = rows.latest(self.likes.shape)
        return replace(
            self, likes=likes, like_times=times, like_rows=None if self.like_rows is None else rows
        )

    def without_times(self) -> "Dataset":
        """Each user's likes as one basket."""
        return replace(self, like_times=None, like_rows=None, dated=False)

    @cached_property
    def own_tags(self) -> TagSet:
        """The tags that the user's files give."""
        first = self.report.tag_columns[0].name if self.report.tag_columns else "tags"
        sources = [self.tag_sources.get(tag, first) for tag in self.tags.tolist()]
        return TagSet(self.tags, self.item_tags, pd.Index(sources, dtype=str))

    @cached_property
    def label_tags(self) -> TagSet:
        """Every tag that a label may use: the user's own and the derived ones, less those hidden."""
        every = self.own_tags
        if self.derived_tags is not None:
            every = TagSet.union([every, self.derived_tags.renamed(self.report.merged_tags)])
        return every.without(self.report.hidden_tags)

    @property
    def given_titles(self) -> pd.Index:
        """Empty where an item has none. Ids that are words, such as artists' names, are titles too."""
        if self.report.columns.get("title_column") == self.report.columns.get("item_column", ""):
            return self.titles
        return self.titles.where(self.titles != self.items, "")

    @property
    def tag_counts(self) -> NDArray[np.intp]:
        """How many items have each of the user's own tags."""
        return self.own_tags.counts

    @property
    def tag_lists(self) -> list[list[str]]:
        """Each item's own tags."""
        return self.own_tags.lists

    def tag_column(self, tag: str) -> TagColumn:
        """Where one of the user's own tags came from."""
        name = self.own_tags.sources[self.tag_number(tag)]
        return next(
            (column for column in self.report.tag_columns if column.name == name), TagColumn(name=name)
        )

    def tag_as_typed(self, tag: str) -> str:
        """Without the column's name, which tells "Paris (author)" from "Paris (city)"."""
        return tag.removesuffix(f" ({self.tag_column(tag).name})")

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two data sets with the same interactions and the same tags of their own."""
        digest = hashlib.sha256()
        for names in (self.users, self.items, self.tags):
            digest.update(repr(names.tolist()).encode())
        for array in (self.likes, self.dislikes, self.item_tags):
            digest.update(array.indptr.astype("<i8").tobytes() + array.indices.astype("<i8").tobytes())
        if self.like_times is not None:
            digest.update(self.like_times.astype("<f8").tobytes())
        for array in () if self.like_rows is None else self.like_rows.arrays.values():
            digest.update(np.ascontiguousarray(array).data)
        digest.update("\0".join(self.report.hidden_tags).encode())
        return digest.hexdigest()[:16]

    def user_number(self, user: Id) -> int:
        return _number("user", id_text(user), self.users)

    def item_number(self, item: Id) -> int:
        return _number("item", id_text(item), self.items)

    def tag_number(self, tag: str) -> int:
        """Among the user's own tags. Case, hyphens and plurals do not matter."""
        if (number := self.find_tag(tag)) is None:
            raise unknown("tag", tag, self.tags)
        return number

    def find_tag(self, tag: str) -> int | None:
        """A tag that was merged away is the one that it became."""
        return self.own_tags.find(tag if tag in self.tags else self._merged_tags.get(tag_key(tag), tag))

    @cached_property
    def _merged_tags(self) -> dict[str, str]:
        return {tag_key(old): new for old, new in self.report.merged_tags.items()}


def _number(kind: str, wanted: str, ids: pd.Index) -> int:
    if wanted not in ids:
        raise unknown(kind, wanted, ids)
    return int(ids.get_loc(wanted))
