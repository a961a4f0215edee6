"""From likes and tags to a Forest, by any recipe."""

import math

import numpy as np
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.settings import Settings
from ecf_core.training.continuation import under_matching_numbers
from ecf_core.training.device_forest import DeviceForest
from ecf_core.training.devices import choose_device, memory_advice
from ecf_core.training.joint.fit import fit_joint
from ecf_core.training.joint.sizes import automatic_values
from ecf_core.training.paper.fit import fit_paper


def used_settings(data: Dataset, settings: Settings, start: Model | None = None) -> Settings:
    """What `fit_forest` trains with: automatic settings resolved, and any too large lowered."""
    if not data.likes.nnz:
        raise EcfError("There are no likes to train on. Check the ratings and their threshold.")
    values = automatic_values(_as_learned(data, settings), start is not None)
    values |= settings.model_dump(include=set(values), exclude_none=True)
    values = {name: value for name, value in values.items() if name in Settings.fields_of(settings.recipe)}
    if start is not None and settings.recipe == "joint":  # the trees are the earlier model's
        sizes = np.bincount(start.forest.tree_of, start.forest.sizes > 0)
        values |= {"trees": len(sizes), "clusters": int(sizes.max())}
    clusters = min(values["clusters"], int(np.count_nonzero(data.popularity)))
    limits = {"top_m": min(settings.top_m, clusters), "top_n": min(settings.top_n, clusters)}
    return settings.changed(**values | limits | {"clusters": clusters})


def fit_forest(
    data: Dataset,
    settings: Settings,
    on_progress: OnProgress = silent,
    valid: csr_array | None = None,
    start: Model | None = None,
) -> Forest:
    """Fit on all of `data`. Clusters that continue those of `start` keep their numbers.

    Only `joint` places items that nobody likes, and only `paper` uses the `valid` likes, to stop early.
    """
    settings, data = used_settings(data, settings, start), _as_learned(data, settings)

    def watch(progress: Progress) -> None:
        if progress.loss is not None and not math.isfinite(progress.loss):
            raise _diverged(settings)
        on_progress(progress)

    device = choose_device(settings.device)
    with memory_advice():
        if settings.recipe == "joint":
            forest = fit_joint(data, settings, device, watch, start)
        else:
            forest = fit_paper(data, valid, settings, device, watch)
            forest = forest if start is None else under_matching_numbers(forest, data, start)
    if not (np.isfinite(forest.memberships.data).all() and np.isfinite(forest.voting.vectors).all()):
        raise _diverged(settings)
    return forest if device.type == "cpu" else DeviceForest.of(forest, device)


def _as_learned(data: Dataset, settings: Settings) -> Dataset:
    return data.without_times() if settings.split == "random" and data.like_times is not None else data


def _diverged(settings: Settings) -> EcfError:
    return EcfError(f"Training diverged. Try a `learning_rate` below {settings.learning_rate:g}.")
