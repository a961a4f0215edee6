"""Ranked lists, each row with its reason: for one query, for every user, or for every item."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from ecf_core.arrays import best_first, best_positive, map_batches, rank_of
from ecf_core.model.query import Query, score_together
from ecf_core.model.ranking import rule_out
from ecf_core.model.reasons import reasons, shared_paths
from ecf_core.model.rules import CapCounter, Rules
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


def everyones_lists(rules: Rules, k: int, wording: Wording | None) -> pd.DataFrame:
    data = rules.model.data
    ids = data.users.to_numpy(object)
    return _all_lists(
        "user",
        ids,
        lambda user: Query(rules, ids[user], user),
        data.histories,
        data.dislikes,
        rules,
        k,
        wording,
    )


def every_items_list(rules: Rules, k: int, wording: Wording | None) -> pd.DataFrame:
    """For each item, the list of someone who likes that alone."""
    ids = rules.model.item_ids
    alone = eye_array(len(ids), dtype=np.float32, format="csr")
    return _all_lists(
        "of", ids, lambda item: Query(rules, given=(ids[item],)), alone, alone, rules, k, wording
    )


def _all_lists(
    heading: str,
    ids: NDArray[np.object_],
    query_of: Callable[[int], Query],
    histories: csr_array,
    dislikes: csr_array,
    rules: Rules,
    k: int,
    wording: Wording | None,
) -> pd.DataFrame:
    model = rules.model

    def one_by_one(rows: NDArray[np.intp]) -> pd.DataFrame:
        queries = [query_of(row) for row in rows.tolist()]
        score_together(queries)
        return lists_table(heading, zip(ids[rows], queries, strict=True), k, wording)

    def all_at_once(rows: NDArray[np.intp]) -> pd.DataFrame:
        liked = histories[rows]
        scores = rules.boosted(model.forest.scores(model.forest.user_weights(liked) * rules.factors))
        keys = rule_out(rules.keys(scores), liked + dislikes[rows])
        best = best_first(keys, k)
        owners, places = np.nonzero(np.take_along_axis(keys, best, 1) > -np.inf)
        items = best[owners, places]
        columns = places + 1, model.data.items[items], model.data.titles[items], scores[owners, items]
        owned = pd.Index(ids[rows])[owners]
        return pd.DataFrame({heading: owned, **dict(zip(COLUMNS, columns, strict=True))})

    personal = wording or rules.capped or rules.repeats or len(rules.dropped)
    width = max(len(model.item_ids), model.forest.n_clusters)
    parts = list(map_batches(one_by_one if personal else all_at_once, np.arange(len(ids)), width))
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)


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
