"""Suggestions and decisions put together, as an editor sees them."""

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset, Id
from ecf_core.errors import EcfError
from ecf_core.runs.tag_suggestions import TagSuggestions
from ecf_core.serving.model import Model
from ecf_core.serving.tag_evidence import evidence_sentences


def open_suggestions(
    data: Dataset,
    suggestions: TagSuggestions,
    decided: pd.DataFrame,
    item: Id | None,
    tag: str | None,
    min_confidence: float,
) -> pd.DataFrame:
    """The rows of `suggestions.table` that match, and are not among the `decided` pairs."""
    if not 0 <= min_confidence <= 1:
        raise EcfError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
    table = suggestions.table
    items, tags = table["item"].to_numpy(), table["tag"].to_numpy()
    keep = table["confidence"].to_numpy() >= min_confidence
    if item is not None:
        keep &= items == data.item_number(item)
    if tag is not None:
        keep &= tags == data.tag_number(tag)
    decided_items = data.items.get_indexer(decided["item"])
    decided_tags = data.tags.str.casefold().get_indexer(decided["tag"].str.casefold())
    codes = (decided_items * len(data.tags) + decided_tags)[(decided_items >= 0) & (decided_tags >= 0)]
    return table[keep & ~np.isin(items * len(data.tags) + tags, codes)]


def described(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """item, title, tag, confidence and evidence for rows of the suggestions."""
    return model.item_table(
        rows["item"].to_numpy(),
        tag=model.data.tags[rows["tag"].to_numpy()],
        confidence=rows["confidence"].to_numpy(),
        evidence=evidence_sentences(model, rows),
    )
