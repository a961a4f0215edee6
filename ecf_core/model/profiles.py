"""A user's tastes as weighted clusters and tags."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from ecf_core.arrays import best_first, best_positive
from ecf_core.errors import EcfError
from ecf_core.model.model import Model
from ecf_core.model.query import Query

MOST_TAG_FEATURES = 1000
MOST_CELLS = 2 * 10**9


class Profile(NamedTuple):
    clusters: pd.DataFrame  # cluster, name, tags, weight; strongest first
    tags: pd.DataFrame  # tag, weight: the tag's share of the user's clusters' members, by weight


def profile(query: Query) -> Profile:
    model, weights = query.model, query.user_weights
    tag_weights = weights @ model.tag_shares / max(weights.sum(), 1e-30)
    clusters, tags = best_positive(weights, len(weights)), best_positive(tag_weights, len(tag_weights))
    return Profile(
        model.cluster_table(clusters, weight=weights[clusters]),
        pd.DataFrame({"tag": model.data.label_tags.names[tags], "weight": tag_weights[tags]}),
    )


def profile_features(model: Model, by: Literal["tags", "clusters"]) -> pd.DataFrame:
    """A row for each user, and a column such as `tag:jazz` or `cluster:12` for each weight."""
    weights = model.all_user_weights
    if by == "clusters":
        if weights.shape[0] * weights.shape[1] > MOST_CELLS:
            raise EcfError(
                f"A column for each of {weights.shape[1]:,} clusters would pass {MOST_CELLS:,} cells. "
                "The run's user_clusters.parquet has the same weights, without the zeros."
            )
        values, columns = weights.toarray(), [f"cluster:{number}" for number in range(weights.shape[1])]
    elif by == "tags":
        tags = np.sort(best_first(model.data.label_tags.counts, MOST_TAG_FEATURES))
        values = weights @ model.tag_shares[:, tags].toarray() / np.maximum(model.user_totals, 1e-30)[:, None]
        columns = [f"tag:{tag}" for tag in model.data.label_tags.names[tags]]
    else:
        raise EcfError(f"Profiles go by 'tags' or 'clusters', not {by!r}.")
    return pd.concat(
        [pd.DataFrame({"user": model.data.users}), pd.DataFrame(values, columns=columns)], axis=1
    )
