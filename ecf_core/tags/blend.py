"""Turn signals into a confidence, learned by hiding known tags and looking for them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ecf_core.arrays import in_batches, indicator
from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.tags.eligible import barred_tags, is_taken, one_value_columns, pair_codes, suggestible_tags
from ecf_core.tags.signals import Candidates, Surroundings, TagRegression, candidates

HIDDEN_ITEM_SHARE = 0.2
ROUNDS = 4
TRIAL_ITEMS = 2500  # in each round: enough to learn a dozen weights, whatever the size of the catalogue
FEWEST_FOUND = 10
KEPT_FOR_EACH_ITEM = 10


def hide_tags(item_tags: csr_array, seed: int, fewest: int = 1) -> csr_array:
    """One random tag from each of a random fifth of the items that have at least `fewest`."""
    random, counts = np.random.default_rng(seed), np.diff(item_tags.indptr)
    eligible = np.flatnonzero(counts >= fewest)
    items = random.choice(eligible, round(len(eligible) * HIDDEN_ITEM_SHARE), replace=False)
    return indicator(
        items, item_tags.indices[item_tags.indptr[items] + random.integers(counts[items])], item_tags.shape
    )


def rank_missing_tags(
    data: Dataset, on_progress: OnProgress = silent
) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The suggestions, those made in the trial (with `was_hidden`), and how many tags the trial hid.

    A suggestion is an item's number, a tag's number and a confidence.
    """
    usable, columns = suggestible_tags(data), one_value_columns(data)
    known = data.item_tags @ indicator(usable, usable, (len(columns), len(columns)))
    # An item that never had a tag cannot say whether a suggestion is right.
    tagged = np.flatnonzero(np.diff(known.indptr))
    around = Surroundings.of(data, on_progress)

    def candidates_for(items: NDArray[np.intp], item_tags: csr_array) -> Iterator[Candidates]:
        regression = TagRegression(item_tags[:, usable], around.audience)
        for batch in in_batches(items, max(len(usable), 500)):
            found = candidates(regression, around, batch, barred_tags(item_tags[batch], columns, usable))
            tags = usable[found.tags]
            yield Candidates(found.items, tags, np.column_stack([found.signals, columns[tags] >= 0]))

    trials, hidden_count = [], 0
    for number in range(ROUNDS):
        on_progress(Progress("Testing on hidden tags", number, ROUNDS + 1))
        hidden = hide_tags(known, seed=1000 + number)
        sample = np.sort(np.random.default_rng(number).permutation(tagged)[:TRIAL_ITEMS])
        for found in candidates_for(sample, data.item_tags - hidden):
            trials.append(
                (*found, np.isin(pair_codes(data, *found[:2]), pair_codes(data, *hidden.nonzero())))
            )
        hidden_count += hidden[sample].nnz
    items, tags, signals, was_hidden = (np.concatenate(part) for part in zip(*trials, strict=True))
    if min(len(np.unique(items[side])) for side in (was_hidden, ~was_hidden)) < FEWEST_FOUND:
        raise EcfError(
            "Suggestions cannot be tested here: it takes several tags that some items have and some lack."
        )
    on_progress(Progress("Testing on hidden tags", ROUNDS, ROUNDS + 1))
    blend = make_pipeline(StandardScaler(), LogisticRegression(C=0.1, solver="newton-cholesky"))
    unseen = cross_val_predict(
        blend, signals, was_hidden, groups=items, cv=GroupKFold(4), method="predict_proba"
    )
    trial = pd.DataFrame({"item": items, "tag": tags, "confidence": unseen[:, 1], "was_hidden": was_hidden})

    blend.fit(signals, was_hidden)
    parts = [trial.iloc[:0, :3]]
    for items, tags, signals in candidates_for(np.arange(len(data.items)), data.item_tags):
        if len(items):
            confidence = blend.predict_proba(signals)[:, 1]
            parts.append(pd.DataFrame({"item": items, "tag": tags, "confidence": confidence}))
            on_progress(Progress("Looking for missing tags", int(items[-1]), len(data.items)))
    ranked = pd.concat(parts).sort_values("confidence", ascending=False, kind="stable")
    ranked = ranked[~is_taken(data, ranked["item"].to_numpy(), ranked["tag"].to_numpy())]
    # A one-value cell gets its likeliest value alone, so that accepting all cannot fill it twice.
    cells = ranked.assign(column=columns[ranked["tag"]])
    ranked = ranked[((cells["column"] < 0) | ~cells.duplicated(["item", "column"])).to_numpy()]
    return ranked.groupby("item").head(KEPT_FOR_EACH_ITEM).reset_index(drop=True), trial, hidden_count
