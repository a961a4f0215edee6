"""Tags with the items that have them, and the rule for when two spellings are one tag."""

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import indicator
from ecf_core.errors import unknown

_GAPS = re.compile(r"(?<=[^\W\d])[\s_-]+(?=\w)|(?<=\w)[\s_-]+(?=[^\W\d])")
_PLURAL = re.compile(
    r"(?:(?<=[a-z]{2})(?:ies|ie|y)|(?<=[a-z](?:ss|sh|ch))es?|(?<=[a-z]x)es|(?<=[a-z]{2}[^su])s)$"
)
_NOT_PLURALS = {"blues", "news", "shorts", "glasses", "goods", "arms", "windows", "jeans", "tights", "flats"}


def tag_key(tag: str) -> str:
    """Equal for spellings that differ only in case, hyphens or an English plural. "1-2" is not "12"."""
    key = _GAPS.sub("", unicodedata.normalize("NFKC", tag).strip().casefold().replace("’", "'"))
    return key if key in _NOT_PLURALS else _PLURAL.sub(lambda end: "y" * (end[0][0] in "iy"), key)


@dataclass(frozen=True, eq=False)
class TagSet:
    names: pd.Index  # sorted and unique
    items: csr_array  # items × tags
    sources: pd.Index  # the column that each tag came from

    @classmethod
    def from_pairs(cls, pairs: pd.DataFrame, n_items: int) -> "TagSet":
        """`pairs` has the columns item (a number), tag and source."""
        numbers, names = pd.factorize(pairs["tag"].astype(str), sort=True)
        sources = pairs["source"].to_numpy(object)[np.unique(numbers, return_index=True)[1]]
        items = indicator(pairs["item"].to_numpy(int), numbers, (n_items, len(names)))
        return cls(pd.Index(names, dtype=str), items, pd.Index(sources, dtype=str))

    @classmethod
    def union(cls, sets: Sequence["TagSet"]) -> "TagSet":
        return cls.from_pairs(pd.concat([tags.pairs() for tags in sets]), sets[0].items.shape[0])

    def pairs(self) -> pd.DataFrame:
        items, tags = self.items.nonzero()
        return pd.DataFrame({"item": items, "tag": self.names[tags], "source": self.sources[tags]})

    def without(self, names: Iterable[str]) -> "TagSet":
        kept = np.flatnonzero(~self.names.isin(list(names)))
        if len(kept) == len(self.names):
            return self
        return TagSet(self.names[kept], self.items[:, kept], self.sources[kept])

    def renamed(self, new_names: Mapping[str, str]) -> "TagSet":
        """Tags that get one name become one. A tag that keeps its name keeps its source."""
        if not self.names.isin(list(new_names)).any():
            return self
        pairs = self.pairs()
        moved = pairs["tag"].map(new_names)
        pairs = pd.concat([pairs[moved.isna()], pairs.assign(tag=moved)[moved.notna()]])
        return TagSet.from_pairs(pairs, self.items.shape[0])

    @property
    def source_by_name(self) -> dict[str, str]:
        return dict(zip(self.names.tolist(), self.sources.tolist(), strict=True))

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        """How many items have each tag."""
        return np.bincount(self.items.indices, minlength=len(self.names))

    @cached_property
    def lists(self) -> list[list[str]]:
        """Each item's tags."""
        names = self.names.to_numpy(object)[self.items.indices].tolist()
        return [names[first:end] for first, end in pairwise(self.items.indptr.tolist())]

    def find(self, name: str) -> int | None:
        """Case, hyphens and plurals do not matter."""
        if name in self.names:
            return int(self.names.get_loc(name))
        return self._numbers.get(name.strip().casefold(), self._numbers.get(tag_key(name)))

    def number(self, name: str) -> int:
        if (number := self.find(name)) is None:
            raise unknown("tag", name, self.names)
        return number

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = self.names.tolist()
        return {key(name): number for key in (tag_key, str.casefold) for number, name in enumerate(names)}


def one_spelling(tags: pd.Series) -> pd.Series:
    """Each tag in the commonest of its spellings, or among equals the first in sorted order."""
    uses = tags.value_counts().to_dict()
    winners: dict[str, str] = {}
    by_use = sorted(uses, key=lambda tag: (-uses[tag], tag))
    return tags.map({tag: winners.setdefault(tag_key(tag), tag) for tag in by_use})
