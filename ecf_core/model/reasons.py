"""What to say of a score: one of its paths, the likes behind that path, and the tags that they share."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import dense_block, gather_rows
from ecf_core.data.derived_tags import holds_prices
from ecf_core.model.history import History
from ecf_core.model.kept import kept
from ecf_core.model.model import Model
from ecf_core.model.query import Query
from ecf_core.model.tag_kinds import is_period, tag_kinds
from ecf_core.model.tag_shares import label_shares

Kind = Literal["taste", "nearby", "repeat", "rising", "popular", "filler"]
NAMED_LIKES = 2
CONSIDERED_LIKES = 6
WORTH_NAMING = 0.25  # of the strongest like's part, and of the largest path
CLEAR_MEMBER = 0.02  # of a like's memberships
CLOSE, CLOSE_WITHOUT_TAGS = 0.25, 0.5  # the overlaps below which a like says less than an item's popularity
ITEMS_AT_ONCE = 64
TINY = 1e-300


class Citation(NamedTuple):
    cluster: int
    likes: list[int]  # members of the cluster that vote for it, the most telling first; perhaps none
    like_count: int  # all the likes that vote for it
    overlap: float  # from 0 to 1, between the first like's clusters and the paths


class Reason(NamedTuple):
    kind: Kind
    cluster: int | None = None
    like_count: int = 0  # the likes that vote for the cluster
    likes: Sequence[int] = ()
    tags: Sequence[str] = ()  # true of the cluster, the item and each of `likes`
    times: int = 0  # that a repeat was had


def cite(
    model: Model, history: History, clusters: NDArray[np.integer], paths: NDArray[np.floating]
) -> list[Citation]:
    """For each row of paths through these clusters: the largest that has one of the likes as a member.

    If that is a minor path, the largest of all is cited, with no likes. A like is the more telling, the
    larger its part in the score, and the more of its own membership lies on these paths.
    """
    likes, rows = history.items, np.arange(len(paths))
    votes = np.maximum(model.forest.votes_of(likes, history.ranks, clusters), 0)
    shares = dense_block(model.forest.memberships, likes, clusters) / model.membership_totals[likes, None]
    members = (votes > 0) & (shares > CLEAR_MEMBER) & (clusters != model.forest.popularity_cluster)
    with_members = paths * members.any(0)
    major = with_members.max(1) >= WORTH_NAMING * paths.max(1)
    cited = np.where(major, with_members.argmax(1), paths.argmax(1))

    parts = paths / np.maximum(votes.sum(0), TINY) @ votes.T
    overlaps = np.sqrt(paths / np.maximum(paths.sum(1, keepdims=True), TINY)) @ np.sqrt(shares).T
    merits = parts * overlaps * members[:, cited].T
    best = np.argsort(-merits, kind="stable")[:, :CONSIDERED_LIKES]
    worthy = (merits > WORTH_NAMING * merits.max(1, keepdims=True)).sum(1).tolist()
    named = [items[:count] for items, count in zip(likes[best].tolist(), worthy, strict=True)]
    counts, overlap = (votes[:, cited] > 0).sum(0), overlaps[rows, best[:, 0]]
    return list(map(Citation, clusters[cited].tolist(), named, counts.tolist(), overlap.tolist()))


def reasons(query: Query, items: NDArray[np.integer]) -> Iterator[Reason]:
    for first in range(0, len(items), ITEMS_AT_ONCE):
        some = items[first : first + ITEMS_AT_ONCE]
        for item, citation in zip(some.tolist(), _citations(query, some), strict=True):
            yield _reason(query, item, citation)


def shared_paths(query: Query, items: NDArray[np.integer]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The clusters that the user shares with any of the items, and items × those: their paths."""
    owners, clusters, weights = gather_rows(query.model.forest.item_weights, items)
    products = weights * query.user_weights[clusters]
    shared = products > 0
    clusters, columns = np.unique(clusters[shared], return_inverse=True)
    paths = np.zeros((len(items), len(clusters)))
    paths[owners[shared], columns] = products[shared]
    return clusters, paths


def _citations(query: Query, items: NDArray[np.integer]) -> list[Citation | None]:
    clusters, paths = shared_paths(query, items)
    if not len(clusters):
        return [None] * len(items)
    citations = cite(query.model, query.history, clusters, paths)
    return [found if scored else None for found, scored in zip(citations, paths.sum(1), strict=True)]


def _reason(query: Query, item: int, citation: Citation | None) -> Reason:
    model = query.model
    if (place := query.repeat_place(item)) is not None:
        return Reason("repeat", like_count=1, times=int(query.repeat_paths.times[place]))
    if citation is None:
        return Reason(_popular_kind(model, item) or "filler")
    cluster, likes, like_count, overlap = citation
    tags = [tag for tag in _citable_tags(model)[cluster] if tag in model.data.label_tags.lists[item]]
    # Another edition under the same title would read as the item being its own reason.
    likes = [like for like in likes if model.titles[like] != model.titles[item]]
    likes, shared = _sharing_tags(model, likes, tags)
    if likes and overlap >= (CLOSE if shared else CLOSE_WITHOUT_TAGS):
        kind: Kind = "taste"
    elif popular := _popular_kind(model, item):
        kind = popular
    elif likes and (shared or overlap >= CLOSE):
        kind = "taste"
    else:
        kind = "filler" if cluster == model.forest.popularity_cluster else "nearby"
    if kind == "taste":
        return Reason(kind, cluster, like_count, likes[:NAMED_LIKES], shared)
    return Reason(kind, cluster, like_count, (), _distinct(tags))


@kept
def _citable_tags(model: Model) -> list[list[str]]:
    """Each label's true tags: the user's own, then title phrases, then decades.

    A shared price band is no cause, and nor is a minor tag such as "to-read".
    """
    tags, kinds = model.data.label_tags, tag_kinds(model.data)
    prices = tags.sources.isin([source for source in tags.sources.unique() if holds_prices(source)])
    silent = kinds.minor.union(tags.names[prices])
    return [
        sorted(
            (share.tag for share in label if share.true and share.tag not in silent),
            key=lambda tag: (tag not in kinds.descriptive, is_period(tag)),
        )
        for label in label_shares(model.data, model.forest, np.arange(model.forest.n_clusters))
    ]


def _sharing_tags(model: Model, likes: list[int], tags: list[str]) -> tuple[list[int], list[str]]:
    """The first like that has any of the tags decides which are named. Other likes must have those too."""
    tags_of = model.data.label_tags.lists
    for like in likes:
        if shared := _distinct([tag for tag in tags if tag in tags_of[like]]):
            return [other for other in likes if set(shared).issubset(tags_of[other])], shared
    return likes, []


def _distinct(tags: list[str]) -> list[str]:
    """The first, and a second unless one is within the other, as "silver" is within "antique silver"."""
    for second in tags[1:]:
        if second.lower() not in tags[0].lower() and tags[0].lower() not in second.lower():
            return [tags[0], second]
    return tags[:1]


def _popular_kind(model: Model, item: int) -> Kind | None:
    """What is true of the item for everyone, if it is worth saying."""
    if item in model.rising:
        return "rising"
    return "popular" if model.data.popularity[item] >= model.widely_liked_from else None
