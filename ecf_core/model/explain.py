"""A score taken apart into its paths, and each path into the likes behind it."""

import html
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_positive, dense_row
from ecf_core.model.model import RISING_FROM
from ecf_core.model.printed import Printed, printed
from ecf_core.model.query import Query
from ecf_core.model.reasons import reasons
from ecf_core.model.recommend import standing, top_items
from ecf_core.model.sentences import Wording

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

HAD_BEFORE = -1  # in place of a cluster's number, for the path that goes through none
MOSTLY = 0.5


@dataclass(frozen=True, eq=False)
class Explanation:
    """A path's contribution is user weight × item weight × boost, and an item weight is membership × trend.

    The contributions add up to `score`, and a cluster's `history.part` adds up to its user weight.
    """

    user: str | None
    item: str
    title: str
    score: float
    rank: int | None  # None if the item would not be listed
    left_out: str | None  # why it would not
    listed: bool  # whether it is in the top k
    sentence: str  # why it is, or why it is not
    trend: float
    boost: float
    paths: pd.DataFrame  # cluster, name, tags, user_weight, item_weight, contribution, membership, trend
    history: pd.DataFrame  # cluster, item, title, part, recency; a negative part counts against
    lacking: pd.DataFrame  # cluster, name, tags, item_weight, share: the item's clusters that the user lacks

    def __repr__(self) -> str:
        paths = self.printed().paths.fillna("")
        return self.headline + (f"\n{paths.to_string(index=False)}" if len(paths) else "")

    def _repr_html_(self) -> str:
        shown = self.printed(likes=5)
        tables = [table.fillna("") for table in (shown.paths, shown.likes) if len(table)]
        text = f"<p>{html.escape(self.headline)}</p>" + "".join(t.to_html(index=False) for t in tables)
        # The classes keep a notebook from reading the dollars in titles as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{text}</div>'

    @property
    def headline(self) -> str:
        place = self.left_out or f"rank {self.rank:,}"
        return f"{self.title}: score {self.printed().score}, {place}. {self.sentence}"

    def score_by_history_item(self) -> pd.DataFrame:
        """item, title, part, recency: the score split among the likes over all paths, largest first."""
        item_weights = self.history["cluster"].map(self.paths.set_index("cluster")["item_weight"])
        parts = self.history.assign(part=self.history["part"] * item_weights * self.boost)
        totals = parts.groupby(["item", "title"]).agg({"part": "sum", "recency": "first"})
        return totals.sort_values("part", ascending=False, kind="stable").reset_index()

    def printed(self, paths: int | None = None, likes: int | None = 0) -> Printed:
        """The largest paths and likes (None for all), as text that multiplies out and adds up."""
        factors = [
            "user_weight",
            "membership",
            *(name for name in ("trend", "boost") if getattr(self, name) != 1),
        ]
        parts = None if likes == 0 else self.score_by_history_item()
        return printed(self.score, self.paths.assign(boost=self.boost), factors, paths, parts, likes)

    def graph(self, narrow: bool = False) -> "Figure":
        """A Plotly figure of the largest likes and paths."""
        from ecf_core.figures.why_graph import why_graph

        return why_graph(self, narrow)

    def to_dict(self) -> dict[str, Any]:
        """Plain values, ready for JSON, with each path's history items inside it."""
        paths = {path["cluster"]: path | {"history": []} for path in self.paths.to_dict("records")}
        for like in self.history.to_dict("records"):
            paths[like.pop("cluster")]["history"].append(like)
        plain = {name: value for name, value in vars(self).items() if not isinstance(value, pd.DataFrame)}
        return plain | {"paths": list(paths.values()), "lacking": self.lacking.to_dict("records")}


def explain(query: Query, item: int, k: int = 10, wording: Wording | None = None) -> Explanation:
    """Eq. 2 and 3."""
    model, forest, user_weights = query.model, query.model.forest, query.user_weights
    trend = float(forest.trend[item])
    boost = 1.0 if query.rules.boosts is None else float(query.rules.boosts[item])
    item_weights = dense_row(forest.item_weights, item)
    contributions = user_weights * item_weights
    shared = best_positive(contributions, int(np.count_nonzero(contributions)))
    paths = model.cluster_table(
        shared,
        user_weight=user_weights[shared],
        item_weight=item_weights[shared],
        contribution=contributions[shared] * boost,
        membership=dense_row(forest.memberships, item)[shared],
        trend=trend,
    )
    history = _history_parts(query, shared)
    if (place := query.repeat_place(item)) is not None:
        weight, demand = query.repeat_paths.user_weights[place], query.repeat_paths.item_weights[place]
        path = [HAD_BEFORE, "Had it before", [], weight, demand, weight * demand * boost, demand, 1.0]
        paths = _with_row(paths, path).sort_values("contribution", ascending=False, ignore_index=True)
        like = [HAD_BEFORE, model.item_ids[item], model.titles[item], weight, _recency(query)[place]]
        history = _with_row(history, like)

    lacked = best_positive(item_weights * (user_weights == 0), int(np.count_nonzero(item_weights)))
    shares = item_weights[lacked] / item_weights.sum()
    rank, left_out = standing(query, item)
    listed = rank is not None and rank <= k
    if listed:
        sentence = (wording or Wording()).sentence(model, item, next(reasons(query, np.array([item]))))
    elif left_out:
        disliked = item in query.seen and item not in query.likes.items
        sentence = f"It is not listed, as {'the user disliked it' if disliked else f'it is {left_out}'}."
    else:
        sentence = _why_not(query, item, k, shares.sum(), boost)
    return Explanation(
        user=query.user,
        item=model.item_ids[item],
        title=model.titles[item],
        score=float(query.scores[item]),
        rank=rank,
        left_out=left_out,
        listed=listed,
        sentence=sentence,
        trend=trend,
        boost=boost,
        paths=paths,
        history=history,
        lacking=model.cluster_table(lacked, item_weight=item_weights[lacked], share=shares),
    )


def like_parts(query: Query, clusters: NDArray[np.integer]) -> NDArray[np.float64]:
    """Likes × clusters: each user weight, split among the likes by their shares of the vote."""
    votes = query.model.forest.votes_of(query.history.items, query.history.ranks, clusters)
    votes[:, votes.sum(0) == 0] = 1
    return votes / votes.sum(0) * query.user_weights[clusters]


def _with_row(table: pd.DataFrame, row: list[Any]) -> pd.DataFrame:
    return pd.DataFrame([*table.to_numpy(object).tolist(), row], columns=table.columns)


def _recency(query: Query) -> NDArray[np.intp]:
    """To a forest that ignores times, all the likes are one basket."""
    ranks = query.history.ranks.astype(int)
    return ranks if any(query.model.forest.voting.decay) else np.ones_like(ranks)


def _history_parts(query: Query, clusters: NDArray[np.integer]) -> pd.DataFrame:
    parts, history = like_parts(query, clusters).T, query.history
    order = np.argsort(-parts, kind="stable")
    table = query.model.item_table(
        history.items[order].ravel(),
        part=np.take_along_axis(parts, order, 1).ravel(),
        recency=_recency(query)[order].ravel(),
    )
    table.insert(0, "cluster", clusters.repeat(len(history)))
    return table


def _why_not(query: Query, item: int, k: int, lacking_share: float, boost: float) -> str:
    if not query.scores[item]:
        cause = (
            "The steering multiplies its score by 0" if boost == 0 else "It shares no taste with the history"
        )
        return f"{cause}, so its rank comes from popularity alone."
    reached = math.floor(100 * query.scores[item] / query.scores[top_items(query, k)[-1]])
    if reached == 100:
        return f"It misses the top {k:,} on a tie, which goes to the earlier id."
    hindrances = {
        f" {lacking_share:.0%} of its weight is in tastes that the history lacks.": lacking_share >= MOSTLY,
        " It has been liked less than usual lately.": query.model.forest.trend[item] <= 1 / RISING_FROM,
        f" The steering multiplies its score by {boost:g}.": boost < 1,
    }
    opening = f"It misses the top {k:,}, with {reached or 'under 1'}% of the score that it would need."
    return opening + "".join(sentence for sentence, true in hindrances.items() if true)
