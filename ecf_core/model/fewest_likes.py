"""The fewest likes found without which an item leaves the list. Every answer is checked by recomputing."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ecf_core.model.explain import like_parts
from ecf_core.model.query import Query
from ecf_core.model.reasons import shared_paths
from ecf_core.model.recommend import top_items

RIVALS = 5  # the items just below the list, one of which has to overtake
TRIED_ALONE = 10
MOST_PRUNED = 40


def fewest_likes(query: Query, item: int, k: int) -> NDArray[np.integer]:
    """None if the item is not in the top k, or if it stays there with no likes at all."""

    def leaves_without(likes: NDArray[np.integer]) -> bool:
        rules = replace(query.rules, dropped=np.concatenate([query.rules.dropped, likes]))
        return item not in top_items(replace(query, rules=rules), k)

    def shortest_start(order: NDArray[np.integer]) -> NDArray[np.integer] | None:
        """Doubling and then halving, as most answers are short."""
        failed, length = 0, 1
        while not leaves_without(order[:length]):
            if length >= len(order):
                return None
            failed, length = length, min(2 * length, len(order))
        return order[: bisect_left(range(length), True, failed + 1, key=lambda n: leaves_without(order[:n]))]

    def pruned(likes: NDArray[np.integer]) -> NDArray[np.integer]:
        for like in likes[::-1][:MOST_PRUNED]:
            if leaves_without(fewer := likes[likes != like]):
                likes = fewer
        return likes

    top, nothing = top_items(query, k + RIVALS), query.history.items[:0]
    if item not in top[:k] or not len(query.history):
        return nothing
    orders = _orders(query, item, top[k:])
    for like in dict.fromkeys(like for order in orders for like in order[:TRIED_ALONE]):
        if leaves_without(alone := np.array([like])):
            return alone
    found = [pruned(likes) for order in orders if (likes := shortest_start(order)) is not None]
    return min(found, key=len, default=nothing)


def _orders(query: Query, item: int, rivals: NDArray[np.integer]) -> list[NDArray[np.integer]]:
    """The likes by their part in the item's score, and by their part in its lead over the rivals."""
    clusters, paths = shared_paths(query, np.array([item, *rivals]))
    parts = paths / query.user_weights[clusters] @ like_parts(query, clusters).T
    if (place := query.repeat_place(item)) is not None:
        parts[0, place] = np.inf
    leads = parts[0] - parts[1:].sum(0) / max(len(rivals), 1)
    return [query.history.items[np.argsort(-keys, kind="stable")] for keys in (parts[0], leads)]
