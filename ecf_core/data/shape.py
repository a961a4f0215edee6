"""How activity, popularity and tags are spread over a data set."""

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset


def steps_table(data: Dataset) -> pd.DataFrame:
    """The counts after each step of reading."""
    return pd.DataFrame([step.model_dump() for step in data.report.steps]).rename(columns={"name": "step"})


def tag_coverage(data: Dataset) -> float:
    """The share of items with at least one tag, rounded down so that 100% means all."""
    return int((np.diff(data.item_tags.indptr) > 0).sum()) * 1000 // len(data.items) / 1000


def describe(data: Dataset) -> list[str]:
    def spread(what: str, counts: np.ndarray) -> str:
        return f"{what}: fewest {counts.min():,}, median {np.median(counts):,.0f}, most {counts.max():,}."

    return [
        spread("Likes per user", np.diff(data.likes.indptr)),
        spread("Likes per item", data.popularity),
        spread("Tags per item", np.diff(data.item_tags.indptr)),
        f"Tag coverage: {tag_coverage(data):.1%} of the items have a tag.",
    ]
