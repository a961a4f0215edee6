"""The evidence for a suggested tag: clusters that carry it, and fellow members that have it."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_positive, row_entries, row_values
from ecf_core.model.model import Model
from ecf_core.model.sentences import listed, quoted_titles

SHOWN_CLUSTERS = 3
SHOWN_FELLOWS = 5


def find_evidence(model: Model, items: NDArray[np.intp], tags: NDArray[np.intp]) -> pd.DataFrame:
    """For each pair: `clusters`, the tag's `shares` of their other members' weight, and `fellows`.

    The item lacks the tag, so it is never among the fellows and adds nothing to a share.
    """
    forest, data = model.forest, model.data
    holders, tag_weights = data.item_tags.T.tocsr(), (forest.members @ data.item_tags).T.tocsr()
    totals = forest.members.sum(axis=1)
    evidence = {}
    for item, rows in pd.Series(items).groupby(items).indices.items():
        clusters, weights = row_entries(forest.item_weights, item), row_values(forest.item_weights, item)
        closeness = forest.item_directions @ forest.item_directions[[item]].toarray()[0]
        all_shares = tag_weights[tags[rows]].toarray()[:, clusters] / np.maximum(
            totals[clusters] - weights, 1e-12
        )
        for row, shares in zip(rows, all_shares.clip(0, 1), strict=True):
            tag, holding = data.tags[tags[row]], row_entries(holders, tags[row])
            in_label = np.array([tag in forest.labels[cluster] for cluster in clusters], bool)
            best = best_positive(weights * shares * (in_label | ~in_label.any()), SHOWN_CLUSTERS)
            fellows = holding[best_positive(closeness[holding], SHOWN_FELLOWS)]
            evidence[row] = (clusters[best].tolist(), shares[best].tolist(), fellows.tolist())
    return pd.DataFrame(
        [evidence[row] for row in range(len(items))], columns=["clusters", "shares", "fellows"]
    )


def evidence_sentences(model: Model, evidence: pd.DataFrame) -> list[str]:
    names, sentences = model.names, []
    for clusters, shares, fellows in zip(
        *(evidence[part] for part in ("clusters", "shares", "fellows")), strict=True
    ):
        places = [f"{share:.0%} of “{names[c]}”" for c, share in zip(clusters[:2], shares, strict=False)]
        sentences.append(
            f"Items in its clusters with this tag: {quoted_titles(model, fellows[:3])}. "
            f"The tag covers {listed(places)}."
            if places
            else "No item in its clusters has it: this rests on the item's title, fans and other tags."
        )
    return sentences
