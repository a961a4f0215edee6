"""The questions that a trained model answers, by the ids that people know."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset, Id
from ecf_core.errors import EcfError
from ecf_core.model import browse
from ecf_core.model.all_lists import every_items_list, every_users_list
from ecf_core.model.arguments import check_length, several
from ecf_core.model.audiences import LookAlikes, audience, look_alikes
from ecf_core.model.explain import Explanation, explain
from ecf_core.model.fewest_likes import fewest_likes
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.playlists import playlists
from ecf_core.model.profiles import Profile, profile, profile_features
from ecf_core.model.query import AnySteering, Query, make_query
from ecf_core.model.recommend import Listing, listing, lists_table
from ecf_core.model.sentences import Template, Wording

Ids = Iterable[Id]


@dataclass(eq=False, repr=False, kw_only=True)
class Recommender:
    model: Model

    @property
    def data(self) -> Dataset:
        return self.model.data

    @property
    def forest(self) -> Forest:
        return self.model.forest

    @property
    def names(self) -> NDArray[np.object_]:
        """What each cluster is called, by its number."""
        return self.model.names

    def recommend(
        self,
        user: Id | None = None,
        k: int = 10,
        *,
        history: Ids | None = None,
        steering: AnySteering = None,
        template: Template = None,
    ) -> pd.DataFrame:
        """The best unseen items, each with its reason. With a user, the history is today's basket."""
        query = self._query(user, history, steering)
        return lists_table("user", [(query.user, query)], check_length(k), Wording(template))

    def listing(
        self,
        user: Id | None = None,
        k: int = 10,
        *,
        history: Ids | None = None,
        steering: AnySteering = None,
        template: Template = None,
    ) -> Listing:
        """`recommend` for a live site: plain values, and unknown ids in the answer in place of an error."""
        return listing(make_query(self.model, user, history, steering), check_length(k), Wording(template))

    def recommend_all(
        self, k: int = 10, *, steering: AnySteering = None, reasons: bool = True, template: Template = None
    ) -> pd.DataFrame:
        """`recommend` for every user. The reasons take most of the time."""
        rules = self._query(None, (), steering).rules
        return every_users_list(rules, check_length(k), Wording(template) if reasons else None)

    def similar_items(
        self, item: Id, k: int = 10, *, steering: AnySteering = None, template: Template = None
    ) -> pd.DataFrame:
        """What the item's fans also like: the list for a history of it alone."""
        item = self.model.item_ids[self.data.item_number(item)]
        return lists_table(
            "of", [(item, self._items_query([item], steering))], check_length(k), Wording(template)
        )

    def similar_all(
        self, k: int = 10, *, steering: AnySteering = None, reasons: bool = True, template: Template = None
    ) -> pd.DataFrame:
        """`similar_items` for every item."""
        rules = self._items_query((), steering).rules
        return every_items_list(rules, check_length(k), Wording(template) if reasons else None)

    def explain(
        self,
        user: Id | None = None,
        item: Id = "",
        *,
        history: Ids | None = None,
        steering: AnySteering = None,
        k: int = 10,
        template: Template = None,
    ) -> Explanation:
        """Why any item scores what it does, and why it is or is not in the top k."""
        query = self._query(user, history, steering)
        return explain(query, self.data.item_number(item), check_length(k), Wording(template))

    def fewest_likes(
        self,
        user: Id | None = None,
        item: Id = "",
        *,
        history: Ids | None = None,
        steering: AnySteering = None,
        k: int = 10,
    ) -> pd.DataFrame:
        """The fewest likes found without which the item leaves the top k. None if it is out, or stays."""
        query = self._query(user, history, steering)
        return self.model.item_table(fewest_likes(query, self.data.item_number(item), check_length(k)))

    def clusters(self, search: str = "", tree: int | None = None, twins: bool = True) -> pd.DataFrame:
        """Best match first, or else largest audience. Without `twins`, one stands for its near-twins."""
        return browse.overview(self.model, search, tree, twins)

    def members(self, cluster: int) -> pd.DataFrame:
        """A cluster's items, heaviest first."""
        return browse.members(self.model, self.model.cluster_number(cluster))

    def clusters_of(self, item: Id) -> pd.DataFrame:
        """An item's clusters, heaviest first."""
        return browse.clusters_of_item(self.model, self.data.item_number(item))

    def playlists(
        self,
        user: Id | None = None,
        k: int = 4,
        size: int = 8,
        *,
        history: Ids | None = None,
        steering: AnySteering = None,
    ) -> pd.DataFrame:
        """Up to k varied, named bundles of `size` unseen items; a row for each item."""
        return playlists(self._query(user, history, steering), check_length(k), check_length(size, "size"))

    def profile(self, user: Id | None = None, *, history: Ids | None = None) -> Profile:
        """Someone's tastes, as weighted clusters and weighted tags."""
        return profile(self._query(user, history, None))

    def profiles(self, by: Literal["tags", "clusters"] = "tags") -> pd.DataFrame:
        """Every user's profile as a row of features."""
        return profile_features(self.model, by)

    def audience(
        self,
        *,
        cluster: int | None = None,
        tag: str | None = None,
        item: Id | None = None,
        k: int | None = 10,
        reasons: bool = True,
    ) -> pd.DataFrame:
        """The users most drawn to a cluster, a tag, or an item that they have not seen; all if k is None."""
        return audience(self.model, cluster, tag, item, None if k is None else check_length(k), reasons)

    def look_alikes(self, seeds: Ids | Path, k: int | None = 10, *, reasons: bool = True) -> LookAlikes:
        """Other users who are more like these than the average is, and the clusters that set these apart."""
        return look_alikes(
            self.model, several(seeds, "user"), None if k is None else check_length(k), reasons
        )

    def _query(self, user: Id | None, history: Ids | None, steering: AnySteering) -> Query:
        if user is None and history is None:
            raise EcfError("Give `user`, `history` or both.")
        if user is not None:
            self.data.user_number(user)
        query = make_query(self.model, user, history, steering)
        query.rules.report_unknown(query.given)
        return query

    def _items_query(self, items: Ids, steering: AnySteering) -> Query:
        query = self._query(None, items, steering)
        if query.rules.repeats or len(query.rules.dropped):
            raise EcfError("`repeats` and `drop` are for a person's list, not for an item's.")
        return query
