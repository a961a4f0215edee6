"""How often a hidden tag is its item's first suggestion, beside two simple methods."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np
import pandas as pd

import ecf_core as ecf
from ecf_core.arrays import unit_rows
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource
from ecf_core.tags.blend import hide_tags, rank_missing_tags
from ecf_core.tags.neighbours import neighbours
from scripts.benchmark.generated import Shape, write_files

SURE = 0.5


def one_seed(whole: ecf.Dataset, seed: int) -> dict[str, float]:
    hidden = hide_tags(whole.item_tags, seed, fewest=2)
    data = replace(whole, item_tags=whole.item_tags - hidden)
    items, tags = hidden.nonzero()
    suggestions, trial, _ = rank_missing_tags(data)
    known, fans = data.item_tags, unit_rows(data.likes.T.tocsr())

    def hit_rate(scores: np.ndarray) -> float:
        return (np.where(known[items].toarray() > 0, -np.inf, scores).argmax(1) == tags).mean()

    def is_gap(pairs: pd.DataFrame) -> np.ndarray:
        return hidden[pairs["item"].to_numpy(), pairs["tag"].to_numpy()] > 0

    together = (known.T @ known).multiply(1 / np.maximum(known.sum(0), 1)[:, None])
    sure, tried = (table[table["confidence"] >= SURE] for table in (suggestions, trial))
    return {
        "blend": (suggestions.groupby("item")["tag"].first().reindex(items) == tags).mean(),
        # The best of several sizes, judged on the hidden tags themselves, which flatters it.
        "item kNN": max(
            hit_rate((neighbours(fans, k)[items] @ known).toarray()) for k in (5, 10, 20, 50, 100)
        ),
        "co-occurrence": hit_rate((known[items] @ together).toarray()),
        "made at 0.5": len(sure),
        "stated": sure["confidence"].mean(),
        "right": is_gap(sure).mean(),
        # The trial cannot know of this benchmark's gaps, so it counts finding one as a mistake.
        "trial: counted right": tried["was_hidden"].mean(),
        "trial: real gaps": is_gap(tried).mean(),
    }


@with_source
def tags(source: DataSource, seeds: int = 3, first_seed: int = 0) -> None:
    """Hide some tags, and see how often each is suggested first."""
    data, numbers = source.read(), range(first_seed, first_seed + seeds)
    results = pd.DataFrame([one_seed(data, seed) for seed in numbers], index=numbers)
    print(pd.concat([results, results.mean().to_frame("mean").T]).round(3).to_string())


def tags_speed(items: list[int] | None = None) -> None:
    """Time missing tags on made-up catalogues with 100 likes an item: by default 10,000 and 50,000 items."""
    for count in items or (10_000, 50_000):
        with TemporaryDirectory() as folder:
            data = ecf.read_dataset(*write_files(Path(folder), shape := Shape(2 * count, count, 100 * count)))
        began, cpu = perf_counter(), process_time()
        rank_missing_tags(data)
        print(f"{shape}: {perf_counter() - began:.1f} s, {process_time() - cpu:.1f} CPU s")
