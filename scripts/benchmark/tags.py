"""How often a tag hidden before training is its item's first suggestion, beside two simple methods."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.arrays import unit_rows
from ecf_core.cli.options import with_source
from ecf_core.jobs.tasks import Source
from ecf_core.tags.blend import hide_tags, rank_missing_tags
from ecf_core.tags.signals import neighbours


def one_seed(whole: ecf.Dataset, seed: int) -> dict[str, float]:
    hidden = hide_tags(whole.item_tags, seed, fewest=2)
    data = replace(whole, item_tags=whole.item_tags - hidden)
    items, tags = hidden.nonzero()
    run = ecf.train(data, ecf.Settings(seed=seed, test_share=0))
    suggestions, known = run.suggest_tags().table, data.item_tags.toarray()
    no_clusters = replace(run.forest, item_weights=csr_array(run.forest.item_weights.shape, dtype=np.float32))

    def first_is_hidden(ranked: pd.DataFrame) -> float:
        return (ranked.groupby("item")["tag"].first().reindex(items) == tags).mean()

    def hit_rate(scores: np.ndarray) -> float:
        return (np.where(known > 0, -np.inf, scores)[items].argmax(1) == tags).mean()

    fans = unit_rows(data.likes.T.tocsr())
    together = known.T @ known / np.maximum(known.sum(0), 1)[:, None]
    sure = suggestions[suggestions["confidence"] >= 0.5]
    return {
        "blend": first_is_hidden(suggestions),
        "without clusters": first_is_hidden(rank_missing_tags(data, no_clusters, lambda *_: no_clusters)[0]),
        # The best of several sizes, judged on the hidden tags themselves, which flatters it.
        "item kNN": max(hit_rate(neighbours(fans, k) @ known) for k in (5, 10, 20, 50, 100)),
        "co-occurrence": hit_rate(known @ together),
        "made at 0.5": len(sure),
        "their confidence": sure["confidence"].mean(),
        "their precision": np.mean(hidden.toarray()[sure["item"], sure["tag"]]),
    }


@with_source
def tags(source: Source, seeds: int = 3, first_seed: int = 0) -> None:
    """Hide tags before training, and see how often each is suggested first."""
    data, numbers = source.read(), range(first_seed, first_seed + seeds)
    results = pd.DataFrame([one_seed(data, seed) for seed in numbers], index=numbers)
    print(pd.concat([results, results.mean().to_frame("mean").T]).round(3).to_string())
