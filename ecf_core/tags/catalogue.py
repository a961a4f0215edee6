"""Which catalogue a data set is an export of, and what identifies an item in it."""

import hashlib
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.store.folder import read_run
from ecf_core.store.manifest import read_manifest

UNNAMED = "unnamed-"
TAG_JOINER = "\x1f"


def catalogue_of(data: Dataset) -> str:
    """The one it inherited, or the name that its user gave it, or else a digest of its items."""
    if data.catalogue:
        return data.catalogue
    if data.report.name_was_given:
        return data.name
    marks = item_marks(data, np.arange(len(data.items)))
    return UNNAMED + hashlib.sha256(repr(marks.to_numpy().tolist()).encode()).hexdigest()[:12]


def continuing(data: Dataset, earlier: str | None) -> Dataset:
    """`data` as the next export of an earlier run's catalogue, unless it names its own."""
    return data if data.catalogue or data.report.name_was_given else replace(data, catalogue=earlier)


def saved_catalogue(folder: Path) -> str | None:
    """That of the run in a folder, if there is one that opens."""
    with suppress(EcfError):
        return read_manifest(folder).catalogue or catalogue_of(read_run(folder).model.data)
    return None


def item_marks(data: Dataset, items: NDArray[np.integer]) -> pd.DataFrame:
    """item, title (empty if it has none) and tags, as the user's file gave them."""
    added = defaultdict(set)
    for item, tag in data.report.added_tags:
        added[item].add(tag)
    ids = data.items[items].tolist()
    return pd.DataFrame(
        {
            "item": ids,
            "title": data.given_titles[items].tolist(),
            "tags": [
                TAG_JOINER.join(tag for tag in data.tag_lists[number] if tag not in added[item])
                for number, item in zip(items.tolist(), ids, strict=True)
            ],
        },
        dtype=str,
    )
