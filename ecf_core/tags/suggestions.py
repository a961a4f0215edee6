"""A run's missing-tag suggestions: worked out when first asked for, then kept in its folder."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from ecf_core.data.dataset import Dataset, Id
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.store.atomic import whole_file
from ecf_core.tags.evidence import evidence_sentences, find_evidence

FILE = "tag_suggestions.parquet"
TRIAL_TREES = 3


@dataclass(frozen=True)
class TagSuggestions:
    table: pd.DataFrame  # item, tag, confidence, clusters, shares, fellows, all by number; surest first
    trial: pd.DataFrame  # threshold, made, right, precision, recall: the same method on hidden known tags


def suggest_tags(model: Model, settings: Settings, on_progress: OnProgress) -> TagSuggestions:
    on_progress(Progress("Preparing"))
    from ecf_core.tags.blend import ROUNDS, rank_missing_tags
    from ecf_core.training.fit import fit_forest

    device = "auto" if settings.device == "cuda" else settings.device  # the GPU may have stayed behind
    small = settings.changed(recipe="joint", trees=min(settings.trees, TRIAL_TREES), device=device)

    def fit(data: Dataset, stage: str) -> Forest:
        return fit_forest(
            data, data.likes, small, lambda step: on_progress(replace(step, stage=stage, loss=None))
        )

    # The trial and the real thing need forests of one kind, and the paper's recipe would take hours.
    forest = model.forest if settings.recipe == "joint" else fit(model.data, "Fitting a small forest")
    table, trial = rank_missing_tags(
        model.data,
        forest,
        lambda data, number: fit(data, f"Testing on hidden tags ({number + 1} of {ROUNDS})"),
    )
    on_progress(Progress("Gathering the evidence"))
    evidence = find_evidence(model, table["item"].to_numpy(), table["tag"].to_numpy())
    return TagSuggestions(table.reset_index(drop=True).join(evidence), trial)


def write_suggestions(folder: Path, suggestions: TagSuggestions) -> None:
    table = suggestions.table.copy()
    table.attrs = {"trial": suggestions.trial.to_dict("list")}
    with whole_file(folder / FILE) as draft:
        table.to_parquet(draft)


def read_suggestions(folder: Path) -> TagSuggestions | None:
    """None if they are missing or damaged: they can always be worked out again."""
    try:
        table = pd.read_parquet(folder / FILE)
        return TagSuggestions(table, pd.DataFrame(table.attrs.pop("trial")))
    except (OSError, KeyError, pa.ArrowException):
        return None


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
