"""How activity, popularity and tags are spread over a data set."""

from itertools import islice

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset
from ecf_core.data.reading.table import listed

_TAGS_SHOWN = 10


def steps_table(data: Dataset) -> pd.DataFrame:
    """The counts after each step of reading."""
    return pd.DataFrame([step.model_dump() for step in data.report.steps]).rename(columns={"name": "step"})


def tags_table(data: Dataset) -> pd.DataFrame:
    """Every tag that a label may use, the commonest first."""
    tags = data.label_tags
    table = pd.DataFrame({"tag": tags.names, "source": tags.sources, "items": tags.counts})
    return table.sort_values("items", ascending=False, kind="stable", ignore_index=True)


def tag_coverage(data: Dataset) -> float:
    """The share of items with a tag that a label may use, rounded down so that 100% means all."""
    return int((np.diff(data.label_tags.items.indptr) > 0).sum()) * 1000 // len(data.items) / 1000


def describe(data: Dataset) -> list[str]:
    def spread(what: str, counts: np.ndarray) -> str:
        return f"{what}: fewest {counts.min():,}, median {np.median(counts):,.0f}, most {counts.max():,}."

    return [
        spread("Likes per user", np.diff(data.likes.indptr)),
        spread("Likes per item", data.popularity),
        spread("Tags per item", np.diff(data.label_tags.items.indptr)),
        f"Tag coverage: {tag_coverage(data):.1%} of the items have a tag.",
        *(
            f"Commonest tags from {source!r}: {listed(tags['tag'], _TAGS_SHOWN)}."
            for source, tags in islice(tags_table(data).groupby("source", sort=False), _TAGS_SHOWN)
        ),
    ]
