"""Which tastes are rising and falling. A like is shared among its item's clusters, so shares add up to 1."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_positive, in_batches
from ecf_core.model.arguments import check_length
from ecf_core.model.broad_tastes import broad_taste_of, like_parts, taste_parts
from ecf_core.model.browse import broad_tastes
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.timeline import timeline_of

SURE = 2.5  # standard errors
FEWEST_USERS = 5


class _Subjects(NamedTuple):
    table: pd.DataFrame  # the number and name of each cluster or broad taste
    parts: csr_array  # items × those


class _Shares(NamedTuple):
    shares: NDArray[np.float64]
    spread: NDArray[np.float64]  # the variance of each share as a ratio estimator over users, times `likes`
    likes: float
    users: int


def trend_table(model: Model, broad: bool = False, numbers: list[int] | None = None) -> pd.DataFrame:
    """Each cluster's or broad taste's share of likes, `earlier` and `recent`, surest rise first.

    `sureness` is the change in standard errors, with users as the units, so that one busy user is no trend.
    """
    (table, parts), of_all = _subjects(model, broad, numbers), _taste_changes if broad else _cluster_changes
    table = table.assign(**(of_all(model) if numbers is None else _changes(model, parts)))
    sureness = table["sureness"]
    table.insert(
        2, "direction", np.select([sureness >= SURE, sureness <= -SURE], ["rising", "falling"], "steady")
    )
    return table.sort_values("sureness", ascending=False, kind="stable", ignore_index=True)


def surest(model: Model, direction: str, broad: bool) -> pd.DataFrame:
    """The rows of `trend_table` that are "rising" or "falling", surest first and without near-twins."""
    table = trend_table(model, broad)
    table = table[table["direction"] == direction][:: 1 if direction == "rising" else -1]
    return (
        table if broad else table[table["cluster"].isin(model.one_of_each_group(table["cluster"].to_numpy()))]
    )


def shares_over_time(model: Model, numbers: list[int] | None = None, broad: bool = False) -> pd.DataFrame:
    """A row for each of these clusters or broad tastes and each period that has likes."""
    time, (table, parts) = timeline_of(model), _subjects(model, broad, numbers)
    totals = time.likes @ like_parts(model.forest).sum(axis=1)
    periods = np.flatnonzero(totals)
    likes = (time.likes[periods] @ parts).toarray().T
    return (
        table.iloc[np.arange(len(table)).repeat(len(periods))]
        .reset_index(drop=True)
        .assign(
            period=np.tile(time.edges[periods].strftime("%Y-%m-%d"), len(table)),
            likes=likes.ravel(),
            share=(likes / totals[periods]).ravel(),
        )
    )


def items_behind(model: Model, number: int, broad: bool = False, k: int = 10) -> pd.DataFrame:
    """The members that moved a share most, the way that it went, with their mean likes in a period."""
    time, parts = timeline_of(model), _subjects(model, broad, [number]).parts.sum(axis=1)
    earlier, recent = time.earlier.sum(axis=0), time.recent.sum(axis=0)
    counted = like_parts(model.forest).sum(axis=1)
    change = parts * (recent / max(recent @ counted, 1e-30) - earlier / max(earlier @ counted, 1e-30))
    items = best_positive(change * (1 if change.sum() >= 0 else -1), check_length(k))
    return model.item_table(
        items,
        earlier_likes=(earlier[items] / (time.first_recent - time.first_earlier)).astype(float).round(1),
        recent_likes=(recent[items] / (time.likes.shape[0] - time.first_recent)).astype(float).round(1),
        change=change[items],
    )


def percent(share: float) -> str:
    """To two figures, as a niche's share may be tiny."""
    return np.format_float_positional(100 * share, 2, fractional=False, trim="-") + "%"


def _subjects(model: Model, broad: bool, numbers: list[int] | None = None) -> _Subjects:
    if broad:
        table, parts = broad_tastes(model)[["broad_taste", "name"]], _taste_parts(model)
    else:
        live = np.flatnonzero(model.forest.sizes > 0)
        table, parts = pd.DataFrame({"cluster": live, "name": model.names[live]}), like_parts(model.forest)
    if numbers is not None:
        table = table.set_axis(table.iloc[:, 0]).loc[[n for n in numbers if n in table.iloc[:, 0].to_numpy()]]
    return _Subjects(table, parts[:, table.iloc[:, 0].to_numpy()])


@kept
def _taste_parts(model: Model) -> csr_array:
    return taste_parts(model.forest, broad_taste_of(model)["broad_taste"].to_numpy())


@kept
def _taste_changes(model: Model) -> dict[str, NDArray[np.float64]]:
    return _changes(model, _subjects(model, broad=True).parts)


@kept
def _cluster_changes(model: Model) -> dict[str, NDArray[np.float64]]:
    return _changes(model, _subjects(model, broad=False).parts)


def _changes(model: Model, parts: csr_array) -> dict[str, NDArray[np.float64]]:
    time, counted = timeline_of(model), like_parts(model.forest).sum(axis=1)
    earlier, recent = (_shares(likes, parts, counted) for likes in (time.earlier, time.recent))
    # A stretch in which few or none liked the subject would seem certain, so it takes the other's spread.
    variance = np.maximum(earlier.spread, recent.spread) * (1 / earlier.likes + 1 / recent.likes)
    change = recent.shares - earlier.shares
    sureness = change / np.sqrt(variance + 1e-18) * (min(earlier.users, recent.users) >= FEWEST_USERS)
    return {"earlier": earlier.shares, "recent": recent.shares, "change": change, "sureness": sureness}


def _shares(likes: csr_array, parts: csr_array, counted: NDArray[np.floating]) -> _Shares:
    sizes = likes @ counted.astype(np.float64)
    total, users = max(sizes.sum(), 1e-30), np.flatnonzero(sizes)
    shares = likes.sum(axis=0, dtype=np.float64) @ parts / total
    squares = shares**2 * (sizes @ sizes) - 2 * shares * (sizes @ likes @ parts)
    for batch in in_batches(users, 256):
        squares += (likes[batch] @ parts).power(2).sum(axis=0, dtype=np.float64)
    return _Shares(shares, squares.clip(0) / total, total, len(users))
