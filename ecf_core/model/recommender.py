"""The questions that a trained model answers, by the ids that people know."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset, Id
from ecf_core.model import browse
from ecf_core.model.audiences import LookAlikes, audience, look_alikes
from ecf_core.model.explain import Explanation, explain
from ecf_core.model.forest import Forest
from ecf_core.model.lists import everyones_lists
from ecf_core.model.model import Model
from ecf_core.model.playlists import playlists
from ecf_core.model.profiles import Profile, profile, profile_features
from ecf_core.model.query import make_query
from ecf_core.model.recommend import recommend
from ecf_core.model.steering import Steering

History = Iterable[Id]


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
        history: History | None = None,
        steering: Steering | None = None,
    ) -> pd.DataFrame:
        """The best unseen items for a user or a history, each with its reason."""
        return recommend(make_query(self.model, user, history, steering), k)

    def recommend_all(
        self, k: int = 10, *, steering: Steering | None = None, reasons: bool = True
    ) -> pd.DataFrame:
        """`recommend` for every user. Wording the reasons takes most of the time."""
        return everyones_lists(self.model, k, steering or Steering(), reasons)

    def explain(
        self,
        user: Id | None = None,
        item: Id = "",
        *,
        history: History | None = None,
        steering: Steering | None = None,
    ) -> Explanation:
        """Why any item scores what it does, recommended or not."""
        return explain(make_query(self.model, user, history, steering), self.data.item_number(item))

    def clusters(self, search: str = "", tree: int | None = None, twins: bool = True) -> pd.DataFrame:
        """Largest audience first. Without `twins`, one cluster stands for each group of near-twins."""
        return browse.overview(self.model, search, tree, twins)

    def members(self, cluster: int) -> pd.DataFrame:
        """A cluster's items, heaviest first."""
        return browse.members(self.model, self.model.cluster_number(cluster))

    def clusters_of(self, item: Id) -> pd.DataFrame:
        """An item's clusters, heaviest first."""
        return browse.clusters_of_item(self.model, self.data.item_number(item))

    def similar_items(self, item: Id, k: int = 10) -> pd.DataFrame:
        """The items whose clusters are most like this one's."""
        return browse.similar_items(self.model, self.data.item_number(item), k)

    def playlists(
        self,
        user: Id | None = None,
        k: int = 4,
        size: int = 8,
        *,
        history: History | None = None,
        steering: Steering | None = None,
    ) -> pd.DataFrame:
        """Up to k varied, named bundles of `size` unseen items; a row for each item."""
        return playlists(make_query(self.model, user, history, steering), k, size)

    def profile(self, user: Id | None = None, *, history: History | None = None) -> Profile:
        """Someone's tastes, as weighted clusters and weighted tags."""
        return profile(make_query(self.model, user, history))

    def profiles(self, by: Literal["tags", "clusters"] = "tags") -> pd.DataFrame:
        """Every user's profile as a row of features."""
        return profile_features(self.model, by)

    def audience(
        self, *, cluster: int | None = None, tag: str | None = None, item: Id | None = None, k: int = 10
    ) -> pd.DataFrame:
        """The users most drawn to a cluster, a tag, or an item that they have not seen."""
        return audience(self.model, cluster, tag, item, k)

    def look_alikes(self, seeds: Iterable[Id], k: int = 10) -> LookAlikes:
        """Other users like these, and the clusters that set these apart."""
        return look_alikes(self.model, seeds, k)
