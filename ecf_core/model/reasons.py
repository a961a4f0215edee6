"""What to say of a score: one of its paths, the likes behind that path, and the tags that they share."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecf_core.arrays import dense_block, gather_rows
from ecf_core.model.history import History
from ecf_core.model.model import Model
from ecf_core.model.query import Query

Kind = Literal["taste", "nearby", "repeat", "rising", "popular", "filler"]
NAMED_LIKES = 2
NAMED_TAGS = 2
CONSIDERED_LIKES = 6
WORTH_NAMING = 0.25  # of the strongest like's part, and of the largest path
CLEAR_MEMBER = 0.05  # of a like's largest membership
ITEMS_AT_ONCE = 64


class Citation(NamedTuple):
    cluster: int
    likes: list[int]  # members of the cluster that vote for it, by their part in the score; perhaps none
    like_count: int  # all the likes that vote for it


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

    If that is a minor path, the largest of all is cited, with no likes.
    """
    votes = np.maximum(model.forest.votes_of(history.items, history.ranks, clusters), 0)
    memberships = dense_block(model.forest.memberships, history.items, clusters)
    members = (votes > 0) & (memberships > CLEAR_MEMBER * model.largest_memberships[history.items, None])
    with_members = paths * members.any(0)
    major = with_members.max(1) >= WORTH_NAMING * paths.max(1)
    cited = np.where(major, with_members.argmax(1), paths.argmax(1))
    parts = paths / np.maximum(votes.sum(0), 1e-300) @ votes.T * members[:, cited].T
    strongest = np.argsort(-parts, kind="stable")[:, :CONSIDERED_LIKES]
    worthy = (parts > WORTH_NAMING * parts.max(1, keepdims=True)).sum(1).tolist()
    likes = [items[:count] for items, count in zip(history.items[strongest].tolist(), worthy, strict=True)]
    return list(map(Citation, clusters[cited].tolist(), likes, (votes[:, cited] > 0).sum(0).tolist()))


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
        return Reason(_renown(model, item) or "filler")
    cluster, likes, like_count = citation
    tags_of, titles = model.data.label_tags.lists, model.titles
    tags = [tag for tag in model.true_labels[cluster] if tag in tags_of[item]]
    # Another edition under the same title would read as the item being its own reason.
    likes = [like for like in likes if titles[like] != titles[item]]
    if not likes:
        return Reason(_renown(model, item) or "nearby", cluster, like_count, (), tags[:NAMED_TAGS])
    for like in likes:
        if shared := [tag for tag in tags if tag in tags_of[like]][:NAMED_TAGS]:
            likes = [other for other in likes if set(shared).issubset(tags_of[other])]
            break
    return Reason("taste", cluster, like_count, likes[:NAMED_LIKES], shared)


def _renown(model: Model, item: int) -> Kind | None:
    """What is true of the item for everyone, if it is worth saying."""
    if item in model.rising:
        return "rising"
    return "popular" if model.data.popularity[item] >= model.widely_liked_from else None
