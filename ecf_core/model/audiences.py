"""Rank users: for a cluster, a tag or an item, or by how much they resemble some seed users."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator, cg

from ecf_core.arrays import best_positive, column_entries, dense_row, row_entries, row_values
from ecf_core.data.dataset import Id
from ecf_core.errors import EcfError
from ecf_core.model.arguments import report_unknown
from ecf_core.model.history import History
from ecf_core.model.model import Model
from ecf_core.model.reasons import NAMED_LIKES, cite
from ecf_core.model.sentences import counted, quoted_titles

SHRINKAGE = 2.0  # in units of the clusters' mean variance
COVARIANCE_SAMPLE = 10_000  # users
SHOWN_CLUSTERS = 10
CITABLE_CLUSTERS = 10


class LookAlikes(NamedTuple):
    users: pd.DataFrame  # as an audience; `attrs["unknown"]` has the seeds that the run lacks
    clusters: pd.DataFrame  # cluster, name, tags, and the mean weight of the seeds and of everyone


def audience(
    model: Model, cluster: int | None, tag: str | None, item: Id | None, k: int | None, reasons: bool
) -> pd.DataFrame:
    """The score is the user's weight for the cluster, profile weight for the tag, or score for the item."""
    data, forest = model.data, model.forest
    if cluster is not None and tag is None and item is None:
        pull = 1.0 * (np.arange(forest.n_clusters) == model.cluster_number(cluster))
        scores = _pulled(model, pull)
    elif tag is not None and cluster is None and item is None:
        pull = forest.members @ model.columns.has_tag(tag) / np.maximum(forest.members.sum(axis=1), 1e-30)
        scores = _pulled(model, pull) / np.maximum(model.user_totals, 1e-30)
    elif item is not None and cluster is None and tag is None:
        number = data.item_number(item)
        pull = dense_row(forest.item_weights, number)
        scores = _pulled(model, pull)
        for seen in (data.likes, data.dislikes):
            scores[column_entries(seen, number)] = 0
    else:
        raise EcfError("Give one of `cluster`, `tag` and `item`.")
    return _ranked(model, scores, pull, k, reasons)


def fans_of(model: Model, item: Id) -> list[str]:
    return model.data.users[column_entries(model.data.likes, model.data.item_number(item))].tolist()


def look_alikes(model: Model, seeds: tuple[str, ...], k: int | None, reasons: bool) -> LookAlikes:
    """A shrunken linear discriminant between the seeds' cluster weights and everyone's.

    Each user's weights are scaled by the root of their history's length, as those of a long one are surer.
    """
    if not seeds:
        raise EcfError("Give at least one seed user.")
    numbers = model.data.users.get_indexer(seeds)
    unknown = list(dict.fromkeys(seeds[place] for place in np.flatnonzero(numbers < 0)))
    report_unknown(unknown, seeds, "user", "the seeds")
    numbers = np.unique(numbers[numbers >= 0])
    scales = np.sqrt(np.diff(model.data.likes.indptr), dtype=np.float32)
    seed_scales = np.array([scales[numbers], np.ones(len(numbers))], np.float32)
    scaled_seed_mean, seed_mean = seed_scales @ model.all_user_weights[numbers] / len(numbers)
    mean, variances, times_covariance = _moments(model, scales)
    ridge = SHRINKAGE * variances.mean() + 1e-12
    shrunken = LinearOperator((len(mean),) * 2, lambda v: times_covariance(v) + ridge * v, dtype=float)
    pull, _ = cg(shrunken, scaled_seed_mean - mean, rtol=1e-3)
    scores = scales * _pulled(model, pull) - mean @ pull
    scores[numbers] = scores[scales == 0] = 0

    users = _ranked(model, scores, pull, k, reasons)
    users.attrs["unknown"] = unknown
    overall = model.mean_user_weights
    apart = best_positive((seed_mean - overall) / np.sqrt(variances + ridge), len(mean))
    apart = model.one_of_each_group(apart)[:SHOWN_CLUSTERS]
    return LookAlikes(users, model.cluster_table(apart, seeds=seed_mean[apart], everyone=overall[apart]))


def _moments(
    model: Model, scales: NDArray[np.float32]
) -> tuple[NDArray, NDArray, Callable[[NDArray], NDArray]]:
    """Over an even sample of the users. The covariance is clusters × clusters, so it is only ever applied."""
    rows = slice(None, None, len(scales) // COVARIANCE_SAMPLE + 1)
    sample = model.all_user_weights[rows].astype(np.float64)
    sample.data *= scales[rows].repeat(np.diff(sample.indptr))
    count, transposed = sample.shape[0], sample.T
    mean = sample.sum(axis=0) / count
    variances = np.bincount(sample.indices, sample.data**2, len(mean)) / count - mean**2
    return mean, variances.clip(0), lambda v: transposed @ (sample @ v) / count - mean * (mean @ v)


def _pulled(model: Model, pull: NDArray[np.floating]) -> NDArray[np.float64]:
    """In the weights' own precision, or SciPy would first copy them all."""
    return (model.all_user_weights @ pull.astype(np.float32)).astype(np.float64)


def _ranked(
    model: Model, scores: NDArray[np.floating], pull: NDArray[np.floating], k: int | None, reasons: bool
) -> pd.DataFrame:
    """The users with a score above 0. `attrs["total"]` says how many there are, however few are listed."""
    total = int(np.count_nonzero(scores > 0))
    users = best_positive(scores, total if k is None else k)
    table = pd.DataFrame(
        {
            "rank": np.arange(1, len(users) + 1),
            "user": model.data.users[users],
            "score": scores[users],
            "likes": np.diff(model.data.likes.indptr)[users],
        }
    )
    if reasons:
        table["reason"] = pd.Series([_reason(model, user, pull) for user in users.tolist()], dtype=str)
    table.attrs["total"] = total
    return table


def _reason(model: Model, user: int, pull: NDArray[np.floating]) -> str:
    """A cluster that adds much to the user's score, and the likes behind it."""
    clusters = row_entries(model.all_user_weights, user)
    parts = row_values(model.all_user_weights, user) * pull[clusters]
    best = best_positive(parts, CITABLE_CLUSTERS)
    if not len(best):
        return "No taste in common, but few of those that the seeds avoid."
    (found,) = cite(model, History.of_user(model.data, user), clusters[best], parts[None, best])
    taste, likes = f"“{model.name_of(found.cluster)}”", found.likes[:NAMED_LIKES]
    if not likes:
        return f"Leans towards {taste}, through {counted(found.like_count, 'like') or 'the history'}."
    others = counted(found.like_count - len(likes), "more like")
    return f"Drawn to {taste} by {quoted_titles(model, likes)}{others and f', and {others}'}."
