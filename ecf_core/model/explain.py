"""A score taken apart into its paths, and each path into the history items behind it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ecf_core.arrays import best_positive
from ecf_core.model.query import Query
from ecf_core.model.sentences import reasons


@dataclass(frozen=True, eq=False)
class Explanation:
    """`paths.contribution` adds up to `score`; a cluster's `history.part` adds up to its user weight."""

    user: str | None
    item: str
    title: str
    score: float
    rank: int | None  # None if the item would not be listed
    left_out: str | None  # why it would not
    sentence: str
    paths: pd.DataFrame  # cluster, name, tags, user_weight, item_weight, contribution; largest first
    history: pd.DataFrame  # cluster, item, title, part; a negative part counts against
    lacking: (
        pd.DataFrame
    )  # cluster, name, tags, item_weight, share: the item's clusters that the user is not in

    def __repr__(self) -> str:
        return f"{self.headline}\n{self.paths.to_string(index=False)}"

    @property
    def headline(self) -> str:
        place = self.left_out or f"rank {self.rank:,}"
        return f"{self.title}: score {self.score:.3f}, {place}. {self.sentence}"

    def score_by_history_item(self) -> pd.DataFrame:
        """item, title, part: the score split among the history items over all paths, largest first."""
        item_weights = self.history["cluster"].map(self.paths.set_index("cluster")["item_weight"])
        parts = self.history.assign(part=self.history["part"] * item_weights)
        return parts.groupby(["item", "title"])["part"].sum().sort_values(ascending=False).reset_index()

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON, with each path's history items inside it."""
        behind = {
            c: rows.drop(columns="cluster").to_dict("records") for c, rows in self.history.groupby("cluster")
        }
        paths = [path | {"history": behind[path["cluster"]]} for path in self.paths.to_dict("records")]
        plain = {name: value for name, value in vars(self).items() if not isinstance(value, pd.DataFrame)}
        return plain | {"paths": paths, "lacking": self.lacking.to_dict("records")}


def explain(query: Query, item: int) -> Explanation:
    """Eq. 2 and 3."""
    model, user_weights = query.model, query.user_weights
    item_weights = model.forest.item_weights[[item]].toarray()[0].astype(np.float64)
    contribution = user_weights * item_weights
    shared = best_positive(contribution, len(contribution))
    lacked = best_positive(item_weights * (user_weights == 0), len(contribution))
    left_out = _why_left_out(query, item)
    key = query.keys[item]
    return Explanation(
        user=query.user,
        item=model.item_ids[item],
        title=model.titles[item],
        score=float(query.scores[item]),
        rank=None if left_out else 1 + int((query.keys > key).sum() + (query.keys[:item] == key).sum()),
        left_out=left_out,
        sentence=reasons(model, query.history, user_weights, np.array([item]))[0],
        paths=model.cluster_table(
            shared,
            user_weight=user_weights[shared],
            item_weight=item_weights[shared],
            contribution=contribution[shared],
        ),
        history=_history_parts(query, shared),
        lacking=model.cluster_table(
            lacked, item_weight=item_weights[lacked], share=item_weights[lacked] / item_weights.sum()
        ),
    )


def _why_left_out(query: Query, item: int) -> str | None:
    if item in query.seen:
        return "already in the history" if item in query.history else "already seen"
    return None if query.permitted[item] else "ruled out by the steering"


def _history_parts(query: Query, clusters: np.ndarray) -> pd.DataFrame:
    parts = (query.model.forest.vote_shares(query.history, clusters) * query.user_weights[clusters]).T
    order = np.argsort(-parts, kind="stable")
    table = query.model.item_table(
        query.history[order].ravel(), part=np.take_along_axis(parts, order, 1).ravel()
    )
    table.insert(0, "cluster", clusters.repeat(len(query.history)))
    return table
