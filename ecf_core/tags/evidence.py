"""The evidence for a suggested tag: clusters that carry it, and fellow members that have it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import in_batches, row_entries, row_values
from ecf_core.model.model import Model
from ecf_core.model.sentences import listed
from ecf_core.tags.neighbours import heaviest, nearest

SHOWN_CLUSTERS = 2
SHOWN_FELLOWS = 3
NEAREST_MEMBERS = 300  # among whom fellows are sought


class Evidence(NamedTuple):
    clusters: list[int]
    shares: list[float]  # the tag's, of the weight of each cluster's other members
    fellows: list[int]


def find_evidence(model: Model, items: NDArray[np.intp], tags: NDArray[np.intp]) -> list[Evidence]:
    """For each pair. The item lacks the tag, so it is never among the fellows and adds nothing to a share."""
    forest, names = model.forest, model.data.tags.to_numpy(object)
    asked, tags = np.unique(tags, return_inverse=True)
    has_tag, names = model.data.item_tags[:, asked], names[asked]
    holds, tag_weights = has_tag.astype(bool).toarray(), (forest.members @ has_tag).toarray()
    in_label = np.zeros(tag_weights.shape, bool)
    places = {name: place for place, name in enumerate(names)}
    for cluster, label in enumerate(forest.labels):
        in_label[cluster, [places[tag] for tag in label if tag in places]] = True
    totals, index = forest.members.sum(axis=1), heaviest(forest.item_directions.T.tocsr(), NEAREST_MEMBERS)
    rows_of, evidence = pd.Series(items).groupby(items).indices, {}
    for batch in in_batches(np.unique(items), 10 * NEAREST_MEMBERS):
        near = nearest(forest.item_directions[batch] @ index, batch, NEAREST_MEMBERS)
        for place, item in enumerate(batch):
            rows = rows_of[item]
            clusters, weights = row_entries(forest.memberships, item), row_values(forest.memberships, item)
            cells = clusters, tags[rows, None]
            shares = (tag_weights[cells] / np.maximum(totals[clusters] - weights, 1e-12)).clip(0, 1)
            # Clusters that are named after the tag speak best for it.
            strength = weights * shares * (in_label[cells] | ~in_label[cells].any(1, keepdims=True))
            best = np.argsort(-strength, kind="stable")[:, :SHOWN_CLUSTERS]
            others = row_entries(near, place)[np.argsort(-row_values(near, place), kind="stable")]
            for row, order, strong, share, held in zip(
                rows, best.tolist(), strength, shares, holds[others, tags[rows, None]], strict=True
            ):
                shown = [at for at in order if strong[at] > 0]
                fellows = others[held][:SHOWN_FELLOWS].tolist()
                evidence[row] = Evidence(clusters[shown].tolist(), share[shown].tolist(), fellows)
    return [evidence[row] for row in range(len(items))]


def evidence_sentences(model: Model, evidence: list[Evidence]) -> list[str]:
    names, sentences = model.names, []
    for clusters, shares, fellows in evidence:
        titles = listed([f"“{model.titles[item]}”" for item in fellows])
        places = listed([f"{share:.0%} of “{names[c]}”" for c, share in zip(clusters, shares, strict=True)])
        sentences.append(
            f"Items in its clusters with this tag: {titles}. " * bool(fellows) + f"The tag covers {places}."
            if clusters
            else "No item in its clusters has it: this rests on the item's title, fans and other tags."
        )
    return sentences
