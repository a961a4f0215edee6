"""The columns of the items file, as rules need them: numbers for a range, and values for a cap."""

from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import column_entries, indicator
from ecf_core.data.dataset import Dataset
from ecf_core.data.reading.numbers import to_amounts
from ecf_core.errors import EcfError

NUMERIC_SHARE = 0.8  # of a column's filled cells


class ItemColumns:
    def __init__(self, data: Dataset) -> None:
        self._data = data
        self._other = pd.DataFrame() if data.other_columns is None else data.other_columns
        self._values: dict[str, csr_array] = {}

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self._data.own_tags.sources, *self._other]))

    @cached_property
    def numeric(self) -> dict[str, NDArray[np.float64]]:
        """Each column of numbers, with NaN for an item that has none."""
        found = {}
        for name in self._other:
            codes, texts = pd.factorize(self._other[name].fillna(""))
            numbers = to_amounts(texts.str.strip())[codes]
            if np.isfinite(numbers).sum() >= max(NUMERIC_SHARE * (texts != "")[codes].sum(), 1):
                found[name] = numbers
        return found

    def numbers(self, column: str) -> NDArray[np.float64]:
        return self.numeric[_one_of(list(self.numeric), column, "column of numbers")]

    def values(self, column: str) -> csr_array:
        """Items × the column's values. A book may have two authors, or none."""
        name = _one_of(self.names, column, "column")
        if name not in self._values:
            tags = self._data.own_tags
            if name in tags.sources:
                self._values[name] = tags.items[:, np.flatnonzero(tags.sources == name)]
            else:
                codes, texts = pd.factorize(self._other[name].str.strip().str.casefold().replace("", None))
                filled = np.flatnonzero(codes >= 0)
                self._values[name] = indicator(filled, codes[filled], (len(codes), max(len(texts), 1)))
        return self._values[name]

    def has_tag(self, tag: str) -> NDArray[np.bool_]:
        """For each item. The tag is one that labels show, or else one of the user's own that they hide."""
        tags, number = self._data.label_tags, self._data.label_tags.find(tag)
        if number is None:
            tags, number = self._data.own_tags, self._data.tag_number(tag)
        found = np.zeros(len(self._data.items), bool)
        found[column_entries(tags.items, number)] = True
        return found


def _one_of(names: list[str], wanted: str, kind: str) -> str:
    matches = [name for name in names if name.casefold() == wanted.casefold()]
    if not matches:
        raise EcfError(f"The items have no {kind} called {wanted!r}. They have {', '.join(names) or 'none'}.")
    return wanted if wanted in matches else matches[0]
