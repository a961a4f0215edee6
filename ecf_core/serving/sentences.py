"""Reasons in words. They name only tags that the item has, and items that the user liked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ecf_core.serving.model import Model
from ecf_core.serving.query import Query
from ecf_core.serving.ranking import best_positive

NAMED_ITEMS = 2
NAMED_TAGS = 2
WORTH_NAMING = 0.25  # of the strongest item's pull


def listed(words: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def strongest_voters(history: NDArray[np.integer], votes: NDArray[np.floating]) -> NDArray[np.integer]:
    """The items of a history that pull hardest, given one vote for each."""
    best = best_positive(votes, NAMED_ITEMS)
    return history[best[votes[best] >= WORTH_NAMING * votes[best[:1]]]]


def quoted_titles(model: Model, items: NDArray[np.integer]) -> str:
    return listed([f"“{title}”" for title in model.titles[items]])


def cause(model: Model, voters: NDArray[np.integer]) -> str:
    return f"Liking {quoted_titles(model, voters)}" if len(voters) else "The history as a whole"


def reason(query: Query, item: int, paths: NDArray[np.float64]) -> str:
    """One sentence on the largest of the item's paths, naming the likes that add most to its score."""
    model = query.model
    if query.scores[item] <= 0:
        lack = "no taste cluster is shared" if len(query.history) else "the history is empty"
        return f"Listed by popularity alone, as {lack}."
    cluster = int(paths.argmax())
    votes_for_it = model.forest.votes[query.history, cluster] > 0
    voters = strongest_voters(query.history, query.vote_shares @ paths * votes_for_it)
    tags = _common_tags(model, item, cluster, voters)
    if given_name := model.given_names.get(cluster):
        taste = f"the taste “{given_name}”" + (f" ({', '.join(tags)})" if tags else "")
    else:
        taste = f"a taste for {listed(tags)}" if tags else "a taste cluster that it belongs to"
    return f"{cause(model, voters)} points to {taste}."


def _common_tags(model: Model, item: int, cluster: int, voters: NDArray[np.integer]) -> list[str]:
    """The label's tags that the item has; if a named history item has some of them too, only those."""
    tag_lists = model.data.tag_lists
    tags = [tag for tag in model.forest.labels[cluster] if tag in tag_lists[item]]
    return ([tag for tag in tags if any(tag in tag_lists[voter] for voter in voters)] or tags)[:NAMED_TAGS]
