"""What an update changed: clusters born, retired and drifted, and how much of people's lists moved."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import in_batches
from ecf_core.model.cluster_matching import SAME_CLUSTER_COSINE, member_cosines
from ecf_core.model.model import Model

KINDS = ["born", "retired", "drifted", "kept"]
USERS_COMPARED, LIST_LENGTH = 1000, 10


class Changes(NamedTuple):
    clusters: pd.DataFrame  # cluster, change (one of KINDS), similarity to its old self
    lists_moved: float | None  # the share of the top 10 that is new, over users whom both runs know

    def table(self, model: Model) -> pd.DataFrame:
        """`clusters` with today's names."""
        table = self.clusters.copy()
        table.insert(1, "name", model.names[table["cluster"].to_numpy()])
        table.attrs["lists_moved"] = self.lists_moved
        return table

    @property
    def summary(self) -> str:
        counts = self.clusters["change"].value_counts()
        clusters = ", ".join(f"{counts.get(kind, 0):,} {kind}" for kind in KINDS)
        lists = "" if self.lists_moved is None else f" {self.lists_moved:.0%} of people's top 10 is new."
        return f"Clusters: {clusters}.{lists}"


def find_changes(old: Model, new: Model) -> Changes:
    """`new` continues `old`, so a number means the same cluster in both."""
    was, now = np.zeros(new.forest.n_clusters, bool), new.forest.sizes > 0
    was[: old.forest.n_clusters] = old.forest.sizes > 0
    similarity = np.full(len(now), np.nan)
    for batch in in_batches(np.flatnonzero(was & now), 2048):
        similarity[batch] = member_cosines(old, new, batch)[np.arange(len(batch)), batch].clip(0, 1)
    kinds = np.select([~was, ~now, similarity < SAME_CLUSTER_COSINE], [0, 1, 2], 3)
    order = np.lexsort((-new.atlas["audience"].to_numpy(), kinds))
    order = order[(was | now)[order]]
    clusters = pd.DataFrame(
        {"cluster": order, "change": np.array(KINDS)[kinds[order]], "similarity": similarity[order]}
    )
    return Changes(clusters, _lists_moved(old, new))


def _lists_moved(old: Model, new: Model) -> float | None:
    users = old.data.users.intersection(new.data.users)
    users = users[:: len(users) // USERS_COMPARED + 1]
    if users.empty:
        return None
    pairs = list(zip(_top_lists(old, users), _top_lists(new, users), strict=True))
    return sum(len(after - before) for before, after in pairs) / max(sum(len(after) for _, after in pairs), 1)


def _top_lists(model: Model, users: pd.Index) -> list[set[str]]:
    data = model.data
    rows = data.users.get_indexer(users)
    seen = data.likes[rows] + data.dislikes[rows]
    lists: NDArray[np.intp] = model.forest.top_lists(
        data.histories[rows], seen, model.fallback_keys, LIST_LENGTH
    )
    return [set(model.item_ids[items[items >= 0]]) for items in lists]
