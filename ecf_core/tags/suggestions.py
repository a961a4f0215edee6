"""A run's missing-tag suggestions: worked out when first asked for, then kept in its folder."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ecf_core.data.dataset import Dataset, Id
from ecf_core.errors import EcfError
from ecf_core.model.model import Model
from ecf_core.progress import OnProgress, Progress
from ecf_core.store.atomic import whole_file
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.eligible import one_value_columns, pair_codes
from ecf_core.tags.evidence import evidence_sentences, find_evidence
from ecf_core.tags.review import Review

FILE = "tag_suggestions.parquet"
THRESHOLDS = np.arange(0, 100, 5) / 100


@dataclass(frozen=True)
class TagSuggestions:
    table: pd.DataFrame  # item and tag by number, and confidence; surest first
    trial: pd.DataFrame  # threshold, made, right, precision, recall: the same method on hidden known tags


def suggest_tags(data: Dataset, on_progress: OnProgress) -> TagSuggestions:
    on_progress(Progress("Preparing"))
    from ecf_core.tags.blend import rank_missing_tags  # scikit-learn, which serving does without

    table, tried, hidden_count = rank_missing_tags(data, on_progress)
    is_made = tried["confidence"].to_numpy() >= THRESHOLDS[:, None]
    trial = pd.DataFrame(
        {"threshold": THRESHOLDS, "made": is_made.sum(1), "right": is_made[:, tried["was_hidden"]].sum(1)}
    )
    return TagSuggestions(
        table, trial.assign(precision=trial["right"] / trial["made"], recall=trial["right"] / hidden_count)
    )


def keep_suggestions(folder: Path, data: Dataset, suggestions: TagSuggestions) -> None:
    """Where the folder is read-only, they are just worked out again the next time."""
    table = suggestions.table.copy()
    table.attrs = {"trial": suggestions.trial.to_dict("list"), "checksum": _checksum(data, suggestions)}
    with suppress(EcfError, OSError), whole_file(folder / FILE) as draft:
        table.to_parquet(draft)


def read_suggestions(folder: Path, data: Dataset) -> TagSuggestions | None:
    """None if they are missing, damaged or another run's: they can always be worked out again."""
    try:
        stored = pd.read_parquet(folder / FILE)
        about, stored.attrs = stored.attrs, {}
        found = TagSuggestions(stored[["item", "tag", "confidence"]], pd.DataFrame(about["trial"]))
        if "fellows" in stored:  # version 0.1.0 stored the evidence, and no checksum
            return found if _is_plausible(data, found) else None
        return found if about["checksum"] == _checksum(data, found) else None
    except (OSError, LookupError, TypeError, ValueError, pa.ArrowException):
        return None


def _checksum(data: Dataset, suggestions: TagSuggestions) -> str:
    digest = hashlib.sha256(repr(suggestions.trial.to_dict("list")).encode())
    for numbers in (suggestions.table, data.item_tags.indptr, data.item_tags.indices, data.likes.indptr):
        digest.update(np.asarray(numbers, "<f8").tobytes())
    return digest.hexdigest()


def _is_plausible(data: Dataset, suggestions: TagSuggestions) -> bool:
    items, tags, confidence = (column for _, column in suggestions.table.items())
    return bool(
        items.between(0, len(data.items) - 1).all()
        and tags.between(0, len(data.tags) - 1).all()
        and confidence.between(0, 1).all()
        and confidence.is_monotonic_decreasing
        and not data.item_tags[items.to_numpy(), tags.to_numpy()].any()
        and suggestions.trial.shape == (len(THRESHOLDS), 5)
    )


def open_suggestions(
    suggestions: TagSuggestions, review: Review, item: Id | None, tag: str | None, min_confidence: float
) -> pd.DataFrame:
    """The rows of `suggestions.table` that match, and on which nothing has been decided."""
    if not 0 <= min_confidence <= 1:
        raise EcfError(f"The minimum confidence must be from 0 to 1, not {min_confidence}.")
    data, table = review.data, suggestions.table
    items, tags = table["item"].to_numpy(), table["tag"].to_numpy()
    keep = table["confidence"].to_numpy() >= min_confidence
    if item is not None:
        keep &= items == data.item_number(item)
    if tag is not None:
        keep &= tags == data.tag_number(tag)
    decided, columns = review.decided, one_value_columns(data)
    keep &= ~np.isin(
        pair_codes(data, items, tags), pair_codes(data, decided["item_number"], decided["tag_number"])
    )
    # An accepted value fills its cell in a one-value column.
    filled = review.accepted.assign(column=columns[review.accepted["tag_number"]]).query("column >= 0")
    cells = pair_codes(data, filled["item_number"], filled["column"])
    keep &= (columns[tags] < 0) | ~np.isin(pair_codes(data, items, columns[tags]), cells)
    return table[keep]


def described(model: Model, rows: pd.DataFrame) -> pd.DataFrame:
    """item, title, tag, confidence and evidence for rows of the suggestions."""
    items, tags = rows["item"].to_numpy(), rows["tag"].to_numpy()
    return model.item_table(
        items,
        tag=model.data.tags[tags],
        confidence=rows["confidence"].to_numpy(),
        evidence=evidence_sentences(model, find_evidence(model, items, tags)),
    )


def missing_tags(
    model: Model, suggestions: TagSuggestions, item: Id | None, tag: str | None, min_confidence: float
) -> pd.DataFrame:
    review = TagDecisions(model.data).review()
    return described(model, open_suggestions(suggestions, review, item, tag, min_confidence))
