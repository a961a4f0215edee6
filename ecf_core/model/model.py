"""A forest together with the ids, titles and names that people know things by."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset, id_text
from ecf_core.data.split import DAY
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.model.item_columns import ItemColumns
from ecf_core.model.ranking import popularity_keys
from ecf_core.model.tag_shares import weight_shares

WIDELY_LIKED = 0.05  # this share of the items, the most liked,
FEWEST_FANS = 10  # if they have this many fans
RISING_FROM = 2.0  # times an item's usual share of the likes,
FEWEST_RECENT = 5  # if it had this many in the last week


@dataclass(eq=False, repr=False, kw_only=True)
class Model:
    data: Dataset
    forest: Forest
    atlas: pd.DataFrame  # one row for each cluster; see `chart_clusters`
    given_names: dict[int, str] = field(default_factory=dict)
    read_user_weights: Callable[[], csr_array | None] | None = None  # a saved run has them ready

    @property
    def names(self) -> NDArray[np.object_]:
        """What each cluster is called: a person's name for it, or else the atlas's."""
        names = self._atlas_names.copy()
        names[list(self.given_names)] = list(self.given_names.values())
        return names

    def name_of(self, cluster: int) -> str:
        return self.given_names.get(cluster) or self._atlas_names[cluster]

    @cached_property
    def titles(self) -> NDArray[np.object_]:
        return self.data.titles.to_numpy(object)

    @cached_property
    def item_ids(self) -> NDArray[np.object_]:
        return self.data.items.to_numpy(object)

    @cached_property
    def columns(self) -> ItemColumns:
        return ItemColumns(self.data)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """For each cluster, the one that leads its group of near-twins."""
        return self.atlas["group"].to_numpy()

    @cached_property
    def fallback_keys(self) -> NDArray[np.float64]:
        """The order of the items that score 0: by popularity, and with dates by recent popularity."""
        return popularity_keys(self.data.popularity * self.forest.trend)

    @cached_property
    def widely_liked_from(self) -> float:
        return max(float(np.quantile(self.data.popularity, 1 - WIDELY_LIKED)), FEWEST_FANS)

    @cached_property
    def rising(self) -> dict[int, int]:
        """The items with a high trend that the last week bears out, and their fans of that week."""
        times, trending = self.data.like_times, self.forest.trend >= RISING_FROM
        if times is None or not trending.any():
            return {}
        fans = np.bincount(self.data.likes.indices[times > self.last_time - 7 * DAY], minlength=len(trending))
        usual = self.data.popularity * (fans.sum() / len(times))
        rising = np.flatnonzero(trending & (fans >= np.maximum(RISING_FROM * usual, FEWEST_RECENT)))
        return dict(zip(rising.tolist(), fans[rising].tolist(), strict=True))

    @cached_property
    def last_time(self) -> float:
        """Not the very latest time, which may be a typing error far in the future."""
        times = self.data.like_times
        return 0.0 if times is None else float(np.quantile(times, 0.999, method="higher"))

    @cached_property
    def membership_totals(self) -> NDArray[np.floating]:
        """For each item; never 0."""
        return self.forest.memberships.sum(axis=1).clip(1e-30)

    @cached_property
    def tag_shares(self) -> csr_array:
        """Clusters × label tags: the share of the members' weight that has the tag."""
        return weight_shares(self.forest.members, self.data.label_tags.items)

    @cached_property
    def all_user_weights(self) -> csr_array:
        """Users × clusters, from whole histories."""
        stored = self.read_user_weights() if self.read_user_weights else None
        return self.forest.sparse_user_weights(self.data.histories) if stored is None else stored

    @cached_property
    def user_totals(self) -> NDArray[np.floating]:
        return self.all_user_weights.sum(axis=1)

    @cached_property
    def mean_user_weights(self) -> NDArray[np.floating]:
        return self.all_user_weights.sum(axis=0) / len(self.data.users)

    def known_items(self, ids: Iterable[str]) -> NDArray[np.intp]:
        """Their numbers, each once and in order."""
        numbers = self._item_numbers
        return np.array(sorted({numbers[item] for item in ids if item in numbers}), np.intp)

    def unknown_items(self, ids: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(item for item in ids if item not in self._item_numbers))

    def cluster_number(self, cluster: int | str) -> int:
        text = id_text(cluster)
        if not (text.isdecimal() and len(text) < 10 and int(text) < self.forest.n_clusters):
            raise EcfError(f"Unknown cluster {text!r}. They run from 0 to {self.forest.n_clusters - 1}.")
        return int(text)

    def item_table(self, items: NDArray[np.integer], **columns: object) -> pd.DataFrame:
        return pd.DataFrame({"item": self.item_ids[items], "title": self.titles[items], **columns})

    def tags_of(self, items: NDArray[np.integer]) -> list[list[str]]:
        """Copies, like every list in a result, so that editing a result cannot change the run."""
        return [self.data.tag_lists[item].copy() for item in items]

    def cluster_table(self, clusters: NDArray[np.integer], **columns: object) -> pd.DataFrame:
        tags = [self.forest.labels[cluster].copy() for cluster in clusters]
        return pd.DataFrame({"cluster": clusters, "name": self.names[clusters], "tags": tags, **columns})

    def one_of_each_group(self, clusters: NDArray[np.intp]) -> NDArray[np.intp]:
        """Without those that have a near-twin earlier in the list."""
        return clusters[np.sort(np.unique(self.groups[clusters], return_index=True)[1])]

    @cached_property
    def _item_numbers(self) -> dict[str, int]:
        """For a few ids, a hundred times quicker than the index."""
        return {item: number for number, item in enumerate(self.item_ids)}

    @cached_property
    def _atlas_names(self) -> NDArray[np.object_]:
        return self.atlas["name"].to_numpy(object)
