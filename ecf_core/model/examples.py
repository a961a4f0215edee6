"""Ready starting points for someone who does not know the data yet."""

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import best_first
from ecf_core.model.browse import overview
from ecf_core.model.model import Model

READABLE_HISTORY = 30
USERS_CONSIDERED = 500


def varied_clusters(model: Model, count: int) -> dict[str, int]:
    """By theme: its cluster with the largest audience."""
    clusters = overview(model).query("theme != ''").drop_duplicates("theme").head(count)
    return dict(zip(clusters["theme"], clusters["cluster"], strict=True))


def example_users(model: Model, count: int = 4) -> dict[str, str]:
    """By tag: a clear fan of it, among users whose history is short enough to read."""
    likes = model.data.likes
    users = best_first(-abs(np.diff(likes.indptr) - READABLE_HISTORY), USERS_CONSIDERED)
    weights = model.forest.user_weights(likes[users])
    examples = {}
    for tag in varied_clusters(model, count):
        shares = likes[users] @ _has_tag(model, tag) / np.maximum(np.diff(likes.indptr)[users], 1)
        pull = model.tag_shares[:, [model.data.tag_number(tag)]].toarray()[:, 0]
        in_profile = weights @ pull / weights.sum(1).clip(1e-30)
        examples[tag] = model.data.users[users[(in_profile * shares).argmax()]]
    return examples


def example_histories(model: Model, count: int = 4) -> dict[str, list[str]]:
    """By tag: three items that have it and go together."""
    examples = {}
    for tag, cluster in varied_clusters(model, count).items():
        members = model.forest.heaviest_members(cluster, 50)
        examples[tag] = model.item_ids[members[_has_tag(model, tag)[members] > 0][:3]].tolist()
    return examples


def _has_tag(model: Model, tag: str) -> NDArray[np.floating]:
    return model.data.item_tags[:, [model.data.tag_number(tag)]].toarray()[:, 0]
