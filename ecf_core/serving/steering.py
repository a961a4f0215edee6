"""A what-if, passed along with one question. It never changes a run."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset, Id, id_text
from ecf_core.errors import EcfError
from ecf_core.serving.model import Model

LARGEST_FACTOR = 1000


def several(values: Id | Iterable[Id]) -> list[str]:
    """As a list of text. A lone id or tag is one value, never a row of letters."""
    return [id_text(value) for value in ([values] if np.isscalar(values) else values)]  # type: ignore[union-attr]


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
        return _item_numbers(data, self.drop)

    def permitted(self, data: Dataset) -> NDArray[np.bool_]:
        """Which items may be listed."""
        permitted = np.full(len(data.items), self.allow is None)
        if self.allow is not None:
            permitted[_item_numbers(data, self.allow)] = True
        permitted[_item_numbers(data, self.deny)] = False
        for tags, wanted in ((self.require_tags, 1), (self.exclude_tags, 0)):
            for tag in several(tags):
                permitted &= data.item_tags[:, [data.tag_number(tag)]].toarray()[:, 0] == wanted
        return permitted


def _item_numbers(data: Dataset, items: Sequence[Id]) -> list[int]:
    return [data.item_number(item) for item in several(items)]
