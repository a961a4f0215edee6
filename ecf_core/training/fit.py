"""From likes and tags to a Forest, by any recipe."""

import math
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.split import hold_out
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.settings import Settings
from ecf_core.training import ranks
from ecf_core.training.device_forest import DeviceForest
from ecf_core.training.devices import choose_device, memory_advice
from ecf_core.training.joint.fit import fit_joint
from ecf_core.training.joint.new_items import place_by_tags
from ecf_core.training.paper.fit import fit_paper

VALIDATION_SHARE = 0.1


def used_settings(data: Dataset, settings: Settings, start: Model | None = None) -> Settings:
    """What `fit_forest` trains with: automatic settings resolved, and any too large lowered."""
    clusters = settings.clusters_for(int(np.count_nonzero(data.popularity)))
    return settings.changed(
        clusters=clusters, top_m=min(settings.top_m, clusters), top_n=min(settings.top_n, clusters)
    )


def fit_forest(data: Dataset, *args: Any, **named: Any) -> Forest:
    """fit_forest(data, settings, on_progress=silent, valid=None, start=None)."""
    named.pop("start", None)
    if isinstance(args[0], csr_array):
        return _fit(data, *args, **named)
    return _fit(data, data.likes[ranks.own_users(len(data.users))], *args[:3], **named)


def _fit(
    data: Dataset,
    likes: csr_array,
    settings: Settings,
    on_progress: OnProgress = silent,
    valid: csr_array | None = None,
) -> Forest:
    liked = np.flatnonzero(ranks.total(likes.sum(axis=0)))
    if not len(liked):
        raise EcfError("There are no likes to train on. Check the ratings and their threshold.")
    if not ranks.least(likes.nnz):
        raise EcfError("There are too few users for every process to have some likes. Use fewer processes.")
    clusters = settings.clusters_for(len(liked))
    settings = settings.changed(
        clusters=clusters, top_m=min(settings.top_m, clusters), top_n=min(settings.top_n, clusters)
    )

    def watch(progress: Progress) -> None:
        if progress.loss is not None and not math.isfinite(progress.loss):
            raise _diverged(settings)
        on_progress(progress)

    active = np.diff(likes.indptr) > 0
    histories, item_tags = likes[active][:, liked], data.item_tags[liked]
    device = choose_device(settings.device)
    with memory_advice():
        if settings.recipe == "joint":
            fitted = fit_joint(histories, item_tags, clusters, settings, device, watch)
        else:
            aside = (
                hold_out(histories, VALIDATION_SHARE, seed=1) if valid is None else valid[active][:, liked]
            )
            known = histories - aside if valid is None else histories
            fitted = fit_paper(known, aside, item_tags, settings, device, watch)
    item_weights, votes = (
        np.zeros((len(data.items), settings.trees * clusters), np.float32) for _ in range(2)
    )
    item_weights[liked], votes[liked] = fitted.item_weights, fitted.votes
    if settings.recipe == "joint" and len(new := np.setdiff1d(np.arange(len(data.items)), liked)):
        item_weights[new], votes[new] = place_by_tags(fitted, item_tags, data.item_tags[new])
    if not (np.isfinite(item_weights).all() and np.isfinite(votes).all()):
        raise _diverged(settings)
    labels = [data.tags[label].tolist() for label in fitted.labels]
    parts = (csr_array(item_weights), votes, labels, settings.trees, settings.top_n, fitted.user_rule)
    forest = Forest.from_tables(*parts)
    return forest if device.type == "cpu" else DeviceForest(**vars(forest), device=device)


def _diverged(settings: Settings) -> EcfError:
    return EcfError(f"Training diverged. Try a learning_rate below {settings.learning_rate:g}.")
