"""The one protocol that runs, updates and comparisons share: what is held out, and how it is scored."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import indicator
from ecf_core.data import split as splits
from ecf_core.data.dataset import Dataset
from ecf_core.errors import EcfError
from ecf_core.evaluation.accuracy import LIST_LENGTH, accuracy_of_lists, popular_lists
from ecf_core.model.forest import Forest
from ecf_core.model.ranking import popularity_keys

Kind = Literal["calendar", "basket", "random", "update"]
HEADLINE = "ndcg@10"
HALF_LIFE_DAYS = 7
MODEL_TITLES = {"ecf": "ECF", "popularity": "Popularity", "recent_popularity": "Recent popularity"}
# A split by time needs a fifth of the users to be testable, but within these bounds.
ENOUGH_USERS = (30, 200)


@dataclass(frozen=True, eq=False)
class HoldOut:
    """A model learns from `train` alone, and is to find users' `test` likes, which are new to them."""

    train: Dataset
    test: csr_array  # train's users × `items`
    items: pd.Index  # train's items, and then any that it does not know, which always count as misses
    kind: Kind
    subject: str  # the held-out likes, in plain words

    @cached_property
    def users(self) -> NDArray[np.intp]:
        """The numbers of the tested users."""
        return np.flatnonzero(np.diff(self.test.indptr))

    @property
    def description(self) -> str:
        if not self.test.nnz:
            return "There are too few likes to hold any out, so accuracy was not measured."
        return f"Tested on {self.subject}: {self.test.nnz:,} new likes of {len(self.users):,} users."

    @cached_property
    def key(self) -> str:
        """Two figures come from the same test exactly when their keys are equal. Tags are no part of it."""
        digest = hashlib.sha256(repr((self.train.users.tolist(), self.items.tolist())).encode())
        for likes in (self.train.likes, self.test):
            digest.update(likes.indptr.astype("<i8").tobytes() + likes.indices.astype("<i4").tobytes())
        return digest.hexdigest()[:16]

    def table(self) -> pd.DataFrame:
        """The held-out likes, by id."""
        users, items = self.test.nonzero()
        return pd.DataFrame({"user": self.train.users[users], "item": self.items[items]})


class Measurement(NamedTuple):
    by_user: pd.DataFrame  # user, model, and a column for each metric
    metrics: dict[str, dict[str, float]]  # model -> metric -> its mean over users; empty if nobody was tested


def choose_hold_out(data: Dataset, split: str, share: float, seed: int = 0) -> HoldOut:
    """The test that is nearest to real use among those that the data allows, unless `split` is random."""
    if split == "time" and data.like_times is None:
        raise EcfError("A split by time needs timestamps. Name their column, or use the random split.")
    if split != "random" and data.like_times is not None:
        enough = np.clip(len(data.users) / 5, *ENOUGH_USERS)
        if data.dated and len((held := _hold_out(data, "calendar", share, seed)).users) >= enough:
            return held
        if len((held := _hold_out(data, "basket", share, seed)).users) >= enough or split == "time":
            return held
    return _hold_out(data, "random", share, seed)


def _hold_out(data: Dataset, kind: Kind, share: float, seed: int = 0) -> HoldOut:
    events = data.events
    if kind == "calendar":
        assert events.times is not None
        cut = splits.calendar_cut(events.times, share)
        held = events.times >= cut
        moment = np.datetime_as_string(np.datetime64(int(cut), "s"), "auto").replace("T", " ")
        subject = f"what returning users liked from {moment} on"
    elif kind == "basket":
        held, subject = splits.latest_baskets(events, len(data.users), seed), "each user's latest basket"
    else:
        held = splits.events_of(events, splits.hold_out(data.likes, share, seed))
        subject = f"{100 * share:.3g}% of each user's likes, drawn at random"
    train = data.keeping(~held)
    test = _new_likes(train, events.users[held], events.items[held], len(data.items))
    return HoldOut(train.without_times() if kind == "random" else train, test, data.items, kind, subject)


def hold_out_new_likes(old: Dataset, new: Dataset) -> HoldOut:
    """The likes that `new` adds for the users of `old`, to measure a model that was fitted before them."""
    items = old.items.append(new.items.difference(old.items))
    rows, columns = new.likes.nonzero()
    users, numbers = old.users.get_indexer(new.users)[rows], items.get_indexer(new.items)[columns]
    test = _new_likes(old, users[users >= 0], numbers[users >= 0], len(items))
    return HoldOut(old, test, items, "update", "the new data, as the earlier run would have served it")


def measure(forest: Forest, held: HoldOut) -> Measurement:
    """The forest's accuracy, beside that of popularity and, where there are dates, recent popularity."""
    train, wanted = held.train, held.test[held.users]
    histories = train.histories[held.users]
    lists = {
        "ecf": forest.top_lists(histories, histories, popularity_keys(train.popularity), LIST_LENGTH),
        "popularity": popular_lists(train.popularity, histories),
    }
    if train.dated:
        lists["recent_popularity"] = popular_lists(recent_popularity(train, HALF_LIFE_DAYS), histories)
    tables = {model: accuracy_of_lists(items, wanted) for model, items in lists.items()}
    by_user = pd.concat(
        [table.set_axis(train.users[held.users]) for table in tables.values()], keys=list(tables)
    )
    by_user = by_user.swaplevel().rename_axis(["user", "model"]).reset_index()
    metrics = {model: table.mean().to_dict() for model, table in tables.items() if len(table)}
    return Measurement(by_user, metrics)


def shortfall(metrics: dict[str, dict[str, float]]) -> str:
    """A warning to show prominently if ECF does not beat every list of popular items; otherwise nothing."""
    rivals = {model: figures[HEADLINE] for model, figures in metrics.items() if model != "ecf"}
    if not rivals or (own := metrics["ecf"][HEADLINE]) > rivals[best := max(rivals, key=rivals.__getitem__)]:
        return ""
    return (
        f"This run does not beat {MODEL_TITLES[best].lower()}: its NDCG@10 is {own:.3f}, and one list of the "
        f"{'most liked items' if best == 'popularity' else 'items most liked lately'} for everyone reaches "
        f"{rivals[best]:.3f}. It may need more likes for each user."
    )


def recent_popularity(data: Dataset, half_life_days: float) -> NDArray[np.number]:
    """Each item's likes, of which one counts half for each half-life that it is older than the latest."""
    assert data.like_times is not None
    days = (data.like_times.max(initial=-np.inf) - data.like_times) / splits.DAY
    return np.bincount(data.likes.indices, 0.5 ** (days / half_life_days), len(data.items))


def _new_likes(train: Dataset, users: NDArray, items: NDArray, width: int) -> csr_array:
    """Of these likes, those that are new to users who have a history, for a limited number of such users."""
    known = train.likes
    shape = (known.shape[0], width)
    later = indicator(users, items, shape)
    users, items = (later > csr_array((known.data, known.indices, known.indptr), shape)).nonzero()
    returning = np.unique(users[np.diff(known.indptr)[users] > 0])
    tested = np.isin(users, splits.some_users(returning, np.random.default_rng(0)))
    return indicator(users[tested], items[tested], shape)
