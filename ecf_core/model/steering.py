"""A what-if, passed along with one question. It never changes a run."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset, Id
from ecf_core.errors import EcfError
from ecf_core.model.id_lists import known_items, several
from ecf_core.model.model import Model

LARGEST_FACTOR = 1000


@dataclass(frozen=True, kw_only=True)
class Steering:
    clusters: Mapping[int, float] = field(default_factory=dict)  # factors on user weights; 0 is off
    twins: bool = False  # whether a factor reaches the cluster's near-twins too
    drop: Sequence[Id] = ()  # history items to ignore; they are still not recommended
    require_tags: Sequence[str] = ()  # listed items have all of these
    exclude_tags: Sequence[str] = ()  # and none of these
    allow: Sequence[Id] | None = None  # list only these items
    deny: Sequence[Id] = ()  # never list these

    def factors(self, model: Model) -> NDArray[np.float64]:
        factors = np.ones(model.forest.n_clusters)
        for cluster, factor in self.clusters.items():
            if not 0 <= factor <= LARGEST_FACTOR:
                raise EcfError(
                    f"Cluster {cluster}'s factor must be from 0 to {LARGEST_FACTOR}, not {factor}."
                )
            number = model.cluster_number(cluster)
            factors[model.groups == model.groups[number] if self.twins else number] = factor
        return factors

    def dropped(self, data: Dataset) -> list[int]:
        return [data.item_number(item) for item in several(self.drop)]

    def permitted(self, data: Dataset) -> NDArray[np.bool_]:
        """Which items may be listed."""
        permitted = np.full(len(data.items), self.allow is None)
        if self.allow is not None:
            permitted[known_items(data, self.allow, "the allowed")] = True
        if denied := several(self.deny):
            permitted[known_items(data, denied, "the denied")] = False
        for tags, wanted in ((self.require_tags, 1), (self.exclude_tags, 0)):
            for tag in several(tags):
                permitted &= data.item_tags[:, [data.tag_number(tag)]].toarray()[:, 0] == wanted
        return permitted
