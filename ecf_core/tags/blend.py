"""Turn signals into a confidence, learned from known tags that were hidden before a second fit."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecf_core.arrays import best_first, indicator
from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.tags.signals import Surroundings, candidates

HIDDEN_ITEM_SHARE = 0.2
ROUNDS = 2
FEWEST_TAGGED_ITEMS = 50
MOST_TAGS = 1000  # the commonest; rarer ones are never suggested
KEPT_FOR_EACH_ITEM = 10
THRESHOLDS = np.arange(0, 100, 5) / 100

Refit = Callable[[Dataset, int], Forest]  # (data, round) -> a forest fitted on just that data


def hide_tags(item_tags: csr_array, seed: int, fewest: int = 1) -> csr_array:
    """One random tag from each of a random fifth of the items that have at least `fewest`."""
    random, counts = np.random.default_rng(seed), np.diff(item_tags.indptr)
    eligible = np.flatnonzero(counts >= fewest)
    items = random.choice(eligible, round(len(eligible) * HIDDEN_ITEM_SHARE), replace=False)
    return indicator(
        items, item_tags.indices[item_tags.indptr[items] + random.integers(counts[items])], item_tags.shape
    )


def rank_missing_tags(data: Dataset, forest: Forest, refit: Refit) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The suggestions (item and tag numbers, confidence), and how such suggestions did at each threshold."""
    tagged = np.diff(data.item_tags.indptr) > 0
    if tagged.sum() < FEWEST_TAGGED_ITEMS:
        raise EcfError(
            f"Suggestions are tested on known tags, which takes {FEWEST_TAGGED_ITEMS} tagged items."
        )
    usable = np.sort(best_first(data.tag_counts, MOST_TAGS))
    around = Surroundings.of(data)
    trials, hidden_count = [], 0
    for round_number in range(ROUNDS):
        hidden = hide_tags(data.item_tags, seed=1000 + round_number)
        rest = data.item_tags - hidden
        trial = candidates(rest[:, usable], refit(replace(data, item_tags=rest), round_number), around)
        # An item that never had a tag cannot say whether a suggestion is right.
        items, tags, signals = (part[tagged[trial.items]] for part in trial)
        trials.append((items, signals, hidden[items, usable[tags]] > 0))
        hidden_count += hidden.nnz
    items, signals, was_hidden = (np.concatenate(part) for part in zip(*trials, strict=True))
    real = candidates(data.item_tags[:, usable], forest, around)
    if min(was_hidden.sum(), (~was_hidden).sum()) < 10 or not len(real.items):
        raise EcfError(
            "Suggestions cannot be tested here: it takes several tags that some items have and some lack."
        )

    blend = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, solver="newton-cholesky"))
    unseen = cross_val_predict(
        blend, signals, was_hidden, groups=items, cv=StratifiedGroupKFold(4), method="predict_proba"
    )
    confidence = blend.fit(signals, was_hidden).predict_proba(real.signals)[:, 1]
    suggestions = pd.DataFrame({"item": real.items, "tag": usable[real.tags], "confidence": confidence})
    ranked = suggestions.sort_values("confidence", ascending=False, kind="stable")
    return ranked.groupby("item").head(KEPT_FOR_EACH_ITEM), _trial_results(
        unseen[:, 1], was_hidden, hidden_count
    )


def _trial_results(confidence: np.ndarray, was_hidden: np.ndarray, hidden_count: int) -> pd.DataFrame:
    made = np.array([(confidence >= threshold).sum() for threshold in THRESHOLDS])
    right = np.array([was_hidden[confidence >= threshold].sum() for threshold in THRESHOLDS])
    precision = np.where(made > 0, right / np.maximum(made, 1), np.nan)
    return pd.DataFrame(
        {
            "threshold": THRESHOLDS,
            "made": made,
            "right": right,
            "precision": precision,
            "recall": right / hidden_count,
        }
    )
