"""A query's ranked list, each row with its reason."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive, rank_of
from ecf_core.model.query import Query
from ecf_core.model.reasons import reasons, shared_paths
from ecf_core.model.rules import CapCounter
from ecf_core.model.sentences import Wording

FIRST_CANDIDATES = 32
TEXT = pd.Index([""]).dtype  # whichever this version of pandas uses
COLUMNS: dict[str, Any] = {"rank": np.int64, "item": TEXT, "title": TEXT, "score": float}
REASON_COLUMNS = {
    "reason": TEXT,
    "kind": TEXT,
    "cluster": pd.Int64Dtype(),
    "cluster_name": object,
    "cluster_tags": object,
    "shared_tags": object,
    "likes": object,
    "like_titles": object,
    "like_count": np.int64,
    "trend": float,
    "boost": float,
}


class Listing(NamedTuple):
    """A list in plain values, ready for JSON."""

    items: list[dict[str, Any]]  # the rows of `recommend`, without the user
    popular: bool  # no like is known, so this is the list for everyone
    unknown_user: bool
    unknown_items: list[str]  # of the history and of the steering


def top_items(query: Query, k: int) -> NDArray[np.intp]:
    """Fewer than k only when the rules leave no more."""
    if query.rules.capped:
        admitted = _under_caps(query, CapCounter(query.rules), len(query.keys))
        return np.fromiter(islice(admitted, min(k, len(query.keys))), np.intp)
    return _best(query, k)


def standing(query: Query, item: int) -> tuple[int | None, str | None]:
    """An item's rank in a list of any length, or else why it is in none."""
    if item in query.seen:
        return None, "already in the history" if item in query.history.items else "already seen"
    if query.keys[item] == -np.inf:
        return None, "ruled out by the steering"
    if not query.rules.capped:
        return rank_of(query.keys, item), None
    counter = CapCounter(query.rules)
    ahead = list(_under_caps(query, counter, rank_of(query.keys, item) - 1))
    broken = counter.admit(item, next(reasons(query, np.array([item]))).cluster)
    return (None, f"over the cap on {broken}") if broken else (len(ahead) + 1, None)


def _best(query: Query, k: int) -> NDArray[np.intp]:
    best = best_first(query.keys, k)
    return best[query.keys[best] > -np.inf]


def _under_caps(query: Query, counter: CapCounter, depth: int) -> Iterator[int]:
    """Of the best `depth` items, those that break no cap. It looks no deeper than it is asked to."""
    done = 0
    while len(items := _best(query, min(max(4 * done, FIRST_CANDIDATES), depth))[done:]):
        done += len(items)
        items = counter.with_room(items)
        cited = (reason.cluster for reason in reasons(query, items))
        for item in items.tolist():
            if not counter.admit(item, next(cited) if query.rules.cluster_cap else None):
                yield item


def _rows(query: Query, k: int, wording: Wording | None) -> list[tuple[Any, ...]]:
    """The values of `COLUMNS`, and with a wording those of `REASON_COLUMNS` too."""
    model, boosts, items = query.model, query.rules.boosts, top_items(query, k)
    ids, titles = model.item_ids, model.titles
    ranks = range(1, len(items) + 1)
    rows = list(zip(ranks, ids[items], titles[items], query.scores[items].tolist(), strict=True))
    if wording is None:
        return rows
    return [
        (
            *row,
            wording.sentence(model, item, reason),
            reason.kind,
            reason.cluster,
            None if reason.cluster is None else model.name_of(reason.cluster),
            [] if reason.cluster is None else model.forest.labels[reason.cluster].copy(),
            list(reason.tags),
            [ids[like] for like in reason.likes],
            [titles[like] for like in reason.likes],
            reason.like_count,
            model.forest.trend.item(item),
            1.0 if boosts is None else float(boosts[item]),
        )
        for row, item, reason in zip(rows, items.tolist(), reasons(query, items), strict=True)
    ]


def listing(query: Query, k: int, wording: Wording) -> Listing:
    names = [*COLUMNS, *REASON_COLUMNS]
    items = [dict(zip(names, row, strict=True)) for row in _rows(query, k, wording)]
    return Listing(items, not len(query.history), query.unknown_user, query.unknown_items)


def lists_table(
    heading: str, queries: Iterable[tuple[str | None, Query]], k: int, wording: Wording | None
) -> pd.DataFrame:
    """Each query's list. The first column, `heading`, says whose it is."""
    rows = [(owner, *row) for owner, query in queries for row in _rows(query, k, wording)]
    owner_kind = object if rows and rows[0][0] is None else TEXT
    kinds = {heading: owner_kind} | COLUMNS | (REASON_COLUMNS if wording else {})
    columns = zip(*rows, strict=True) if rows else [()] * len(kinds)
    return pd.DataFrame(dict(zip(kinds, map(_column, columns, kinds.values()), strict=True)), copy=False)


def _column(values: tuple[Any, ...], kind: Any) -> Any:
    """Typed even when it is empty, or when all its values are missing."""
    return np.fromiter(values, kind, len(values)) if isinstance(kind, type) else pd.array(values, kind)


def driving_tastes(query: Query, k: int) -> pd.DataFrame:
    """Each group of near-twins' share of the top k's paths, largest first, under its strongest cluster."""
    model = query.model
    shared, paths = shared_paths(query, top_items(query, k))
    carried = paths.sum(0)
    by_group = np.bincount(model.groups[shared], carried)
    clusters = model.one_of_each_group(shared[best_positive(carried, len(carried))])
    shares = by_group[model.groups[clusters]] / carried.sum()
    order = best_first(shares, len(shares))
    return model.cluster_table(clusters[order], share=shares[order])
