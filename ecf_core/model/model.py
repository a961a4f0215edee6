"""A forest together with the ids, titles and names that people know things by."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset, id_text
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.model.ranking import popularity_keys

MOMENT_SAMPLE = 10_000
THEMES = 10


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

    @cached_property
    def titles(self) -> NDArray[np.object_]:
        return self.data.titles.to_numpy(object)

    @cached_property
    def item_ids(self) -> NDArray[np.object_]:
        return self.data.items.to_numpy(object)

    @cached_property
    def groups(self) -> NDArray[np.intp]:
        """For each cluster, the one that leads its group of near-twins."""
        return self.atlas["group"].to_numpy()

    @cached_property
    def themes(self) -> list[str]:
        """Each cluster's best tag among a few that together cover most clusters; empty if it has none."""
        chosen: set[str] = set()
        uncovered = [label[:2] for label in self.forest.labels if label]
        while uncovered and len(chosen) < THEMES:
            tag = Counter(tag for tags in uncovered for tag in tags).most_common(1)[0][0]
            chosen.add(tag)
            uncovered = [tags for tags in uncovered if tag not in tags]
        return [next((tag for tag in label if tag in chosen), "") for label in self.forest.labels]

    @cached_property
    def fallback_keys(self) -> NDArray[np.float64]:
        return popularity_keys(self.data.popularity)

    @cached_property
    def tag_shares(self) -> csr_array:
        """Clusters × tags: the share of the members' weight that has the tag."""
        members = self.forest.members
        totals = np.maximum(members.sum(axis=1), 1e-30)
        return csr_array((members @ self.data.item_tags).multiply(1 / totals[:, None]))

    @cached_property
    def all_user_weights(self) -> csr_array:
        """Users × clusters, from whole histories."""
        stored = self.read_user_weights() if self.read_user_weights else None
        return self.forest.sparse_user_weights(self.data.likes) if stored is None else stored

    @cached_property
    def user_totals(self) -> NDArray[np.floating]:
        return self.all_user_weights.sum(axis=1)

    @cached_property
    def mean_user_weights(self) -> NDArray[np.floating]:
        return self.all_user_weights.sum(axis=0) / len(self.data.users)

    @cached_property
    def user_trust(self) -> NDArray[np.floating]:
        """Weights from a long history are surer, by the root of its length."""
        return np.sqrt(np.diff(self.data.likes.indptr))

    @cached_property
    def user_moments(self) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
        """The mean and covariance of user weights times trust, over an even sample of the users."""
        sample = slice(None, None, len(self.data.users) // MOMENT_SAMPLE + 1)
        values = self.all_user_weights[sample].toarray() * self.user_trust[sample, None].astype(np.float32)
        mean = values.mean(0, dtype=np.float64)
        values -= mean
        return mean, values.T @ values / np.float64(len(values))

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
    def _atlas_names(self) -> NDArray[np.object_]:
        return self.atlas["name"].to_numpy(object)
