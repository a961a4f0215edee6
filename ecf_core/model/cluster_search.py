"""How well each cluster matches a search, and why."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import row_entries, row_values
from ecf_core.data.dataset import Dataset
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.naming import short_title
from ecf_core.model.search import MOST_WORDS, Match, TextIndex, words

LEAST_SHARE = 0.1
ONE_ITEM = 0.75
FEW_TITLES = 5  # a search that finds no more than this is about those items
NAME_MATCH, MAIN_CLUSTER = 3, 2  # above any share


class _Indexes(NamedTuple):
    titles: TextIndex
    tags: TextIndex


def find_items(model: Model, text: str, k: int) -> pd.DataFrame:
    """The items whose titles match best, best known first."""
    return model.item_table(_indexes(model.data).titles.best(text, k, model.data.popularity))


def match_clusters(model: Model, text: str) -> pd.DataFrame:
    """The clusters that match, by number: `match`, the share of their weight that does, a `rank` and `why`.

    First comes a cluster that is called so, then the main cluster of an item that is, then the largest share.
    """
    by_tag, by_title, matching = _matching_items(model.data, text)
    members = model.forest.members
    share = members @ matching / np.maximum(members.sum(axis=1), 1e-30)
    named = [] if by_tag.any() else _named_items(model, text, by_title)
    least = max(min(LEAST_SHARE, share.max() / 2), matching.mean())
    found = np.flatnonzero(share >= max(least - 1e-6, 0.005))
    what = _described(model, text, by_tag, matching)
    why = {cluster: f"{share[cluster]:.0%} {what}" for cluster in found.tolist()}
    # A cluster that is nearly all one item matches its every tag in full, which says little of a taste.
    lone = members[found].max(axis=1).toarray() > ONE_ITEM * members[found].sum(axis=1)
    ranks = dict(zip(found.tolist(), (share[found].round(2) / (1 + lone)).tolist(), strict=True))
    for place, item in reversed(list(enumerate(named))):
        if len(weights := row_values(model.forest.memberships, item)):
            cluster = int(row_entries(model.forest.memberships, item)[weights.argmax()])
            ranks[cluster] = MAIN_CLUSTER - place / FEW_TITLES
            why[cluster] = f"The main cluster of “{model.titles[item]}”"
    for cluster, rank in _name_ranks(model, text).items():
        if rank > ranks.get(cluster, -1):
            ranks[cluster], why[cluster] = rank, "Its name matches"
    clusters = np.array(list(ranks), int)
    return pd.DataFrame(
        {"match": share[clusters], "rank": list(ranks.values()), "why": [why[c] for c in ranks]}, clusters
    )


@kept
def _indexes(data: Dataset) -> _Indexes:
    return _Indexes(TextIndex(data.titles), TextIndex(data.label_tags.names))


@kept
def _automatic_names(model: Model) -> TextIndex:
    return TextIndex(model.atlas["name"])


def _matching_items(
    data: Dataset, text: str
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray[np.bool_]]:
    """The user's own tags that match, the titles that do, and the items that match in any way.

    If no one tag or title matches, each word may match another: "1960s action".
    """
    tags, titles = (index.matches(text) for index in reversed(_indexes(data)))
    least = np.clip(max(tags.max(initial=0), titles.max(initial=0)), Match.INSIDE, Match.WORDS)
    own = (tags == Match.WHOLE) & data.label_tags.names.isin(data.tags)
    # Someone who types a tag means that tag, and not the titles that happen to hold its words.
    by_tag, by_title = (own, titles == Match.WHOLE) if own.any() else (tags >= least, titles >= least)
    matching = by_title | (data.label_tags.items @ by_tag > 0)
    if not matching.any() and len(parts := words([text])[0][:MOST_WORDS]) > 1:
        matching = np.all([_matching_items(data, part)[2] for part in parts], 0)
    return own, by_title, matching


def _named_items(model: Model, text: str, by_title: NDArray[np.bool_]) -> list[int]:
    """The items that the search seems to be about, likeliest first."""
    items = np.flatnonzero(by_title)
    items = items[np.argsort(-model.data.popularity[items], kind="stable")][:200]
    exact = TextIndex(map(short_title, model.titles[items])).matches(text) == Match.WHOLE
    return (items[exact] if exact.any() or len(items) > FEW_TITLES else items)[:FEW_TITLES].tolist()


def _described(model: Model, text: str, own: NDArray[np.bool_], matching: NDArray[np.bool_]) -> str:
    if own.any():
        return f"of it is tagged {model.data.label_tags.names[own.argmax()]}"
    if matching.sum() == 1:
        return f"of it is “{model.titles[matching.argmax()]}”"
    return f"of it has “{text.strip()}” in its titles or tags"


def _name_ranks(model: Model, text: str) -> dict[int, float]:
    """An automatic name repeats its cluster's tags and titles, so only the whole of it counts for much."""
    matches = _automatic_names(model).matches(text)
    found = np.flatnonzero(matches >= Match.STARTS).tolist()
    ranks = {c: NAME_MATCH * float(matches[c] == Match.WHOLE) for c in found if c not in model.given_names}
    given = zip(model.given_names, TextIndex(model.given_names.values()).matches(text).tolist(), strict=True)
    return ranks | {cluster: NAME_MATCH + match for cluster, match in given if match >= Match.STARTS}
