"""Reasons in words. They name only tags that the item has, and items that the user liked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import best_first
from ecf_core.model.model import Model

NAMED_ITEMS = 2
NAMED_TAGS = 2
WORTH_NAMING = 0.25  # of the strongest item's pull


def listed(words: Sequence[str]) -> str:
    """a, b and c"""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def strongest_voters(history: NDArray[np.integer], votes: NDArray[np.floating]) -> list[list[int]]:
    """For each row of votes, one for each item of the history, the items that pull hardest."""
    best = best_first(votes, NAMED_ITEMS)
    pulls = np.take_along_axis(votes, best, 1)
    worthy = (pulls > 0) & (pulls >= WORTH_NAMING * pulls[:, :1])
    return [items[:count] for items, count in zip(history[best].tolist(), worthy.sum(1), strict=True)]


def quoted_titles(model: Model, items: Sequence[int]) -> str:
    return listed([f"“{model.titles[item]}”" for item in items])


def cause(model: Model, voters: list[int]) -> str:
    return f"Liking {quoted_titles(model, voters)}" if voters else "The history as a whole"


def reasons(
    model: Model, history: NDArray[np.integer], user_weights: NDArray[np.float64], items: NDArray[np.integer]
) -> list[str]:
    """For each item, one sentence on its largest path, naming the likes that add most to its score."""
    forest, paths = model.forest, model.forest.paths(user_weights, items)
    used, leading = np.flatnonzero(paths.any(0)), paths.argmax(1)
    votes_for_it = forest.votes[history, leading[:, None]] > 0
    voters = strongest_voters(history, paths[:, used] @ forest.vote_shares(history, used).T * votes_for_it)
    lack = "no taste cluster is shared" if len(history) else "no liked item is known"
    return [
        _sentence(model, item, cluster, named) if row[cluster] else f"Listed by popularity alone, as {lack}."
        for item, cluster, named, row in zip(items.tolist(), leading.tolist(), voters, paths, strict=True)
    ]


def _sentence(model: Model, item: int, cluster: int, voters: list[int]) -> str:
    tags = _common_tags(model, item, cluster, voters)
    if given_name := model.given_names.get(cluster):
        taste = f"the taste “{given_name}”" + (f" ({', '.join(tags)})" if tags else "")
    else:
        taste = f"a taste for {listed(tags)}" if tags else "a taste cluster that it belongs to"
    return f"{cause(model, voters)} points to {taste}."


def _common_tags(model: Model, item: int, cluster: int, voters: list[int]) -> list[str]:
    """The label's tags that the item has; if a named history item has some of them too, only those."""
    tag_lists = model.data.tag_lists
    tags = [tag for tag in model.forest.labels[cluster] if tag in tag_lists[item]]
    return ([tag for tag in tags if any(tag in tag_lists[voter] for voter in voters)] or tags)[:NAMED_TAGS]
