"""Interactions and a catalogue as sparse arrays. An "id" is the user's text; a "number" is our position."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property, reduce
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.report import Report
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
        return ", ".join(f"{count:,} {kind}" for kind, count in self.counts.items())

    @cached_property
    def popularity(self) -> NDArray[np.intp]:
        """How many users like each item."""
        parts = np.array_split(self.likes.indices, self.likes.nnz // 2**21 + 1)  # bincount widens its input
        return reduce(np.add, (np.bincount(part, minlength=len(self.items)) for part in parts))

    @cached_property
    def tag_counts(self) -> NDArray[np.intp]:
        """How many items have each tag."""
        return np.bincount(self.item_tags.indices, minlength=len(self.tags))

    @cached_property
    def tag_lists(self) -> list[list[str]]:
        """Each item's tags."""
        names = self.tags.to_numpy(object)[self.item_tags.indices].tolist()
        return [names[first:end] for first, end in pairwise(self.item_tags.indptr.tolist())]

    @cached_property
    def fingerprint(self) -> str:
        """Equal for two data sets exactly when training would see the same thing."""
        digest = hashlib.sha256()
        for names in (self.users, self.items, self.tags):
            digest.update(repr(names.tolist()).encode())
        for array in (self.likes, self.dislikes, self.item_tags):
            digest.update(array.indptr.astype("<i8").tobytes() + array.indices.astype("<i8").tobytes())
        if self.like_times is not None:
            digest.update(self.like_times.astype("<f8").tobytes())
        return digest.hexdigest()[:16]

    def user_number(self, user: Id) -> int:
        return _number("user", id_text(user), self.users)

    def item_number(self, item: Id) -> int:
        return _number("item", id_text(item), self.items)

    def tag_number(self, tag: str) -> int:
        """Case and outer spaces do not matter."""
        if (number := self._tag_numbers.get(tag.strip().casefold())) is None:
            raise unknown("tag", tag, self.tags)
        return number

    @cached_property
    def _tag_numbers(self) -> dict[str, int]:
        return {tag.casefold(): number for number, tag in enumerate(self.tags)}


def _number(kind: str, wanted: str, ids: pd.Index) -> int:
    if wanted not in ids:
        raise unknown(kind, wanted, ids)
    return int(ids.get_loc(wanted))
