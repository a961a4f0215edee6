"""The lists of ids and tags that a question comes with."""

import warnings
from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset, Id, id_text
from ecf_core.errors import EcfError

NAMED_STRANGERS = 10


class UnknownItemsWarning(UserWarning):
    """A list named items that the run does not have; the rest of it was used."""


def several(values: Id | Iterable[Id]) -> list[str]:
    """As a list of text. A lone id or tag is one value, never a row of letters."""
    if isinstance(values, pd.DataFrame):
        raise EcfError("Give a list or one column of ids, not a whole table.")
    if isinstance(values, str) or not isinstance(values, Iterable):
        return [id_text(values)]
    return [id_text(value) for value in values]


def known_items(data: Dataset, ids: Id | Iterable[Id], role: str) -> NDArray[np.intp]:
    """Their numbers. Such lists come from a live catalogue, so an item that the run lacks is no error."""
    texts = several(ids)
    numbers = data.items.get_indexer(texts)
    if strangers := [item for item, number in zip(texts, numbers, strict=True) if number < 0]:
        named, more = ", ".join(map(repr, strangers[:NAMED_STRANGERS])), len(strangers) - NAMED_STRANGERS
        message = f"Unknown items left out of {role}: {named}{f' and {more:,} more' if more > 0 else ''}."
        warnings.warn(message, UnknownItemsWarning, stacklevel=4)
    return np.unique(numbers[numbers >= 0])
