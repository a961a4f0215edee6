"""Rank users: for a cluster, a tag or an item, or by how much they resemble some seed users."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.arrays import best_first, best_positive, column_entries, row_entries, row_values
from ecf_core.data.dataset import Id, id_text
from ecf_core.errors import EcfError, unknown
from ecf_core.model.id_lists import several
from ecf_core.model.model import Model
from ecf_core.model.recommend import check_length
from ecf_core.model.sentences import cause, strongest_voters

SHRINKAGE = 2.0  # in units of the clusters' mean variance
SHOWN_CLUSTERS = 10


class LookAlikes(NamedTuple):
    users: pd.DataFrame  # rank, user, score, likes, reason
    clusters: pd.DataFrame  # cluster, name, tags, and the mean weight of the seeds and of everyone


def audience(model: Model, cluster: int | None, tag: str | None, item: Id | None, k: int) -> pd.DataFrame:
    """The score is the user's weight for the cluster, profile weight for the tag, or score for the item."""
    if [cluster, tag, item].count(None) != 2:
        raise EcfError("Give one of a cluster, a tag and an item.")
    data = model.data
    if cluster is not None:
        pull = 1.0 * (np.arange(model.forest.n_clusters) == model.cluster_number(cluster))
        scores = _pulled(model, pull)
    elif tag is not None:
        pull = model.tag_shares[:, [data.tag_number(tag)]].toarray()[:, 0]
        scores = _pulled(model, pull) / np.maximum(model.user_totals, 1e-30)
    else:
        number = data.item_number(id_text(item))
        pull = model.forest.item_weights[[number]].toarray()[0].astype(np.float64)
        scores = _pulled(model, pull)
        for seen in (data.likes, data.dislikes):
            scores[column_entries(seen, number)] = 0
    check_length(k)
    return _ranked(model, best_positive(scores, k), scores, pull)


def fans_of(model: Model, item: Id) -> list[str]:
    return model.data.users[column_entries(model.data.likes, model.data.item_number(item))].tolist()


def look_alikes(model: Model, seeds: Iterable[Id], k: int) -> LookAlikes:
    """A shrunken linear discriminant between the seeds' cluster weights and everyone's."""
    check_length(k)
    ids = several(seeds)
    if not ids:
        raise EcfError("Give at least one seed user.")
    numbers = model.data.users.get_indexer(ids)
    if numbers.min() < 0:
        raise unknown("user", ids[numbers.argmin()], model.data.users)
    numbers = np.flatnonzero(np.bincount(numbers))
    mean, covariance = model.user_moments
    scales = np.array([model.user_trust[numbers], np.ones(len(numbers))], np.float32)
    trusted_mean, seed_mean = scales @ model.all_user_weights[numbers] / len(numbers)
    gap = trusted_mean - mean
    ridge = SHRINKAGE * covariance.diagonal().mean() + 1e-12
    pull = np.linalg.solve(covariance + ridge * np.eye(len(gap)), gap)
    scores = model.user_trust * _pulled(model, pull) - mean @ pull
    scores[numbers] = -np.inf
    users = best_first(scores, k)

    overall = model.mean_user_weights
    apart = best_positive((seed_mean - overall) / np.sqrt(covariance.diagonal() + ridge), len(gap))
    apart = model.one_of_each_group(apart)[:SHOWN_CLUSTERS]
    return LookAlikes(
        _ranked(model, users[np.isfinite(scores[users])], scores, pull),
        model.cluster_table(apart, seeds=seed_mean[apart], everyone=overall[apart]),
    )


def _pulled(model: Model, pull: NDArray[np.floating]) -> NDArray[np.float64]:
    """In the weights' own precision, or SciPy would first copy them all."""
    return (model.all_user_weights @ pull.astype(np.float32)).astype(np.float64)


def _ranked(
    model: Model, users: NDArray[np.intp], scores: NDArray[np.floating], pull: NDArray[np.floating]
) -> pd.DataFrame:
    """Each reason names the cluster that adds most to the user's score, and the likes behind it."""
    data, names, reasons = model.data, model.names, []
    for user in users:
        clusters, history = row_entries(model.all_user_weights, user), row_entries(data.likes, user)
        parts = row_values(model.all_user_weights, user) * pull[clusters]
        if not (parts > 0).any():
            reasons.append("No taste in common.")
            continue
        leading = clusters[parts.argmax()]
        (voters,) = strongest_voters(history, model.forest.votes[None, history, leading])
        reasons.append(f"{cause(model, voters)} points to “{names[leading]}”.")
    likes = np.diff(data.likes.indptr)[users]
    ranks = np.arange(1, len(users) + 1)
    return pd.DataFrame(
        {"rank": ranks, "user": data.users[users], "score": scores[users], "likes": likes, "reason": reasons}
    )
