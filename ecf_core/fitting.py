"""From a data set to a measured Run."""

from time import perf_counter
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.data.split import hold_out
from ecf_core.errors import EcfError
from ecf_core.evaluation.accuracy import LIST_LENGTH, accuracy_of_lists, popular_lists
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.ranking import popularity_keys
from ecf_core.progress import OnProgress, Progress, silent
from ecf_core.run import Run
from ecf_core.settings import Settings
from ecf_core.store.manifest import Manifest
from ecf_core.training.atlas import chart_clusters


class Fit(NamedTuple):
    forest: Forest
    test: csr_array  # the held-out likes
    device: str
    curve: list[float]
    seconds: float


def train(data: Dataset, settings: Settings | None = None, on_progress: OnProgress = silent) -> Run:
    """Fit a forest, and measure it on likes that it did not see. It then serves whole histories."""
    if not (isinstance(data, Dataset) and isinstance(settings, Settings | None)):
        raise EcfError("Call train(ecf.read_dataset(interactions, items), ecf.Settings(...)).")
    settings = settings or Settings()
    return finish(data, settings, fit_own_users(data, settings, on_progress), on_progress)


def fit_own_users(data: Dataset, settings: Settings, on_progress: OnProgress) -> Fit:
    """The part that every rank of a `torchrun` job takes."""
    if settings.split == "time" and data.like_times is None:
        raise EcfError("A split by time needs timestamps. Name their column, or use the random split.")
    on_progress(Progress("Preparing"))
    # These take seconds to import, and nothing but training needs them.
    from ecf_core.training import ranks
    from ecf_core.training.devices import choose_device
    from ecf_core.training.fit import fit_forest

    device, curve = choose_device(settings.device), []

    def record(progress: Progress) -> None:
        if progress.loss is not None:
            curve.append(progress.loss)
        on_progress(progress)

    began = perf_counter()
    test = hold_out(data.likes, settings.test_share, data.like_times if settings.split == "time" else None)
    own = ranks.own_users(len(data.users))
    forest = fit_forest(data, data.likes[own] - test[own], settings, record)
    return Fit(forest, test, device.type, curve, perf_counter() - began)


def finish(data: Dataset, settings: Settings, fit: Fit, on_progress: OnProgress) -> Run:
    forest, test, fitted = fit.forest, fit.test, perf_counter()
    on_progress(Progress("Measuring"))
    user_metrics = _measure(data, forest, test)
    measured = perf_counter()
    on_progress(Progress("Naming the clusters"))
    atlas = chart_clusters(data, forest)

    test_users, test_items = test.nonzero()
    manifest = Manifest.now(
        dataset=data.name,
        fingerprint=data.fingerprint,
        counts={
            **data.counts,
            "clusters": int((forest.sizes > 0).sum()),
            "tested_users": user_metrics["user"].nunique(),
        },
        settings=settings,
        device=fit.device,
        seconds={"fit": fit.seconds, "measure": measured - fitted, "atlas": perf_counter() - measured},
        metrics=user_metrics.drop(columns="user").groupby("model").mean().to_dict("index"),
        curve=fit.curve,
        notices=_notices(settings, forest, test),
    )
    held_out = pd.DataFrame({"user": data.users[test_users], "item": data.items[test_items]})
    model = Model(data=data, forest=forest, atlas=atlas)
    return Run(model=model, manifest=manifest, held_out=held_out, user_metrics=user_metrics)


def _measure(data: Dataset, forest: Forest, test: csr_array) -> pd.DataFrame:
    tested, popularity = np.flatnonzero(np.diff(test.indptr)), data.popularity - test.sum(axis=0)
    known = data.likes[tested] - test[tested]
    seen = known + data.dislikes[tested]
    lists = {
        "ecf": forest.top_lists(known, seen, popularity_keys(popularity), LIST_LENGTH),
        "popularity": popular_lists(popularity, seen),
    }
    tables = []
    for model, items in lists.items():
        figures = accuracy_of_lists(items, test[tested])
        figures.insert(0, "model", model)
        figures.insert(0, "user", data.users[tested])
        tables.append(figures)
    return pd.concat(tables, ignore_index=True)


def _notices(settings: Settings, forest: Forest, test: csr_array) -> list[str]:
    notices = []
    if (clusters := forest.n_clusters // forest.trees) < (settings.clusters or 0):
        notices.append(
            f"Only {clusters} items are liked, so a tree has {clusters} clusters, not {settings.clusters}."
        )
    if settings.test_share and not test.nnz:
        notices.append("There are too few likes to hold any out, so accuracy was not measured.")
    return notices
