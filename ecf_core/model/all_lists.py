"""Every user's list, or every item's, in batches. The rows are those that one query at a time would give."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array, eye_array

from ecf_core.arrays import best_first, in_batches, map_batches
from ecf_core.model.query import Query, score_together
from ecf_core.model.ranking import rule_out
from ecf_core.model.recommend import COLUMNS, lists_table
from ecf_core.model.rules import Rules
from ecf_core.model.sentences import Wording


class _Owners(NamedTuple):
    """Those whom the lists are for."""

    heading: str
    ids: NDArray[np.object_]
    histories: csr_array
    dislikes: csr_array
    query_of: Callable[[int], Query]


def every_users_list(rules: Rules, k: int, wording: Wording | None) -> pd.DataFrame:
    data = rules.model.data
    ids = data.users.to_numpy(object)
    users = _Owners("user", ids, data.histories, data.dislikes, lambda user: Query(rules, ids[user], user))
    return _lists(users, rules, k, wording)


def every_items_list(rules: Rules, k: int, wording: Wording | None) -> pd.DataFrame:
    """For each item, the list of someone who likes that alone."""
    ids = rules.model.item_ids
    alone = eye_array(len(ids), dtype=np.float32, format="csr")
    items = _Owners("of", ids, alone, csr_array(alone.shape), lambda item: Query(rules, given=(ids[item],)))
    return _lists(items, rules, k, wording)


def _lists(owners: _Owners, rules: Rules, k: int, wording: Wording | None) -> pd.DataFrame:
    data, forest = rules.model.data, rules.model.forest

    def one_by_one(rows: NDArray[np.intp]) -> pd.DataFrame:
        queries = [owners.query_of(row) for row in rows.tolist()]
        score_together(queries)
        return lists_table(owners.heading, zip(owners.ids[rows], queries, strict=True), k, wording)

    def all_at_once(rows: NDArray[np.intp]) -> pd.DataFrame:
        histories = owners.histories[rows]
        scores = rules.boosted(forest.scores(forest.user_weights(histories) * rules.factors))
        keys = rule_out(rules.keys(scores), histories + owners.dislikes[rows])
        best = best_first(keys, k)
        lists, places = np.nonzero(np.take_along_axis(keys, best, 1) > -np.inf)
        items = best[lists, places]
        values = places + 1, data.items[items], data.titles[items], scores[lists, items]
        ids = pd.Index(owners.ids[rows])[lists]
        return pd.DataFrame({owners.heading: ids, **dict(zip(COLUMNS, values, strict=True))})

    rows, width = np.arange(len(owners.ids)), max(len(data.items), forest.n_clusters)
    if wording or rules.capped or rules.repeats or len(rules.dropped):
        parts = list(map(one_by_one, in_batches(rows, width)))  # mostly Python, which threads only slow
    else:
        parts = list(map_batches(all_at_once, rows, width))
    return pd.concat([part for part in parts if len(part)] or parts[:1], ignore_index=True)
