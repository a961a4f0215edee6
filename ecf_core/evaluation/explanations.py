"""How well a model's top 10 can be explained: by neighbours, proxies, clusters and ECF's own paths."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.arrays import best_first, in_batches, indicator, strongest_links
from ecf_core.evaluation.neighbours import cosine, neighbour_scorer, rule_scorer
from ecf_core.evaluation.rival_clusters import k_means
from ecf_core.model.forest import Forest
from ecf_core.model.ranking import Scorer, rule_out

MOST_USERS = 1000
LIST_LENGTH = 10
NEAREST_USERS = 10
DEPTHS = (10, 20, 30, 40, 50)
SHOWN_REASONS = 3
BLACK_BOX_CLUSTERS = 64
Figures = dict[str, float]


class ExplanationMetrics:
    """On a fixed sample of users, with all that can be known about them before any model is."""

    def __init__(self, histories: csr_array, seen: csr_array) -> None:
        likes = histories.sign()
        candidates = np.flatnonzero(np.diff(likes.indptr))
        self.users = np.sort(np.random.default_rng(0).permutation(candidates)[:MOST_USERS])
        self.histories, self.seen = histories[self.users], seen
        self.neighbours_items = strongest_links(likes, self.users, NEAREST_USERS, cosine()) @ likes
        self.proxies = {
            "knn": self.proxy_lists(neighbour_scorer(likes)),
            "rules": self.proxy_lists(rule_scorer(likes)),
        }

    def lists(self, scorer: Scorer, length: int = LIST_LENGTH, floor: float = -np.inf) -> NDArray[np.intp]:
        """Users × places. A place that no unseen item scoring above `floor` can fill holds -1."""
        lists = []
        for users in in_batches(self.users, self.seen.shape[1]):
            scores = rule_out(scorer(users), self.seen[users])
            best = best_first(scores, length)
            lists.append(np.where(np.take_along_axis(scores, best, 1) > floor, best, -1))
        return np.vstack(lists)

    def proxy_lists(self, scorer: Scorer) -> NDArray[np.intp]:
        return self.lists(scorer, max(DEPTHS), floor=0)

    def figures(
        self, scorer: Scorer, item_vectors: NDArray | None = None, forest: Forest | None = None
    ) -> Figures:
        lists = self.lists(scorer)
        rows, places = np.nonzero(lists >= 0)
        items = lists[rows, places]
        if not len(items):
            return {}
        figures = {
            "mep": (self.neighbours_items[rows, items] > 0).mean(),
            "mep_chance": self.neighbours_items.nnz / np.prod(self.histories.shape),
        }
        proxies = dict(self.proxies)
        if forest:
            weights = forest.user_weights(self.histories)
            clusters, paths = _paths(forest, weights, rows, items)
            leading = clusters[np.arange(len(items)), paths.argmax(1)]
            figures |= path_figures(paths) | citation_figures(forest, leading)
            figures["necessity"] = self._necessity(forest, weights, lists[:, 0])
            figures["reach"] = len(set(items)) / self.seen.shape[1]
            figures |= explainability(self.histories, forest.members.sign(), rows, leading)
            proxies["reasons"] = self.proxy_lists(
                lambda users: shown_scores(forest, weights[self._rows(users)])
            )
        elif item_vectors is not None:
            clusters = k_means(item_vectors, BLACK_BOX_CLUSTERS, seed=0)
            members = indicator(clusters, np.arange(len(clusters)), (BLACK_BOX_CLUSTERS, len(clusters)))
            figures |= explainability(self.histories, members, rows, clusters[items])
        for name, proxy in proxies.items():
            figures |= {
                f"fidelity_{name}@{d}": (proxy[rows, :d] == items[:, None]).any(1).mean() for d in DEPTHS
            }
        return {name: float(value) for name, value in figures.items()}

    def _rows(self, users: NDArray[np.intp]) -> NDArray[np.intp]:
        return self.users.searchsorted(users)

    def _necessity(self, forest: Forest, user_weights: NDArray, firsts: NDArray[np.intp]) -> float:
        """How often the first pick leaves the list when its shown reasons are muted."""
        muted, rows = user_weights.copy(), np.arange(len(firsts))
        clusters, paths = _paths(forest, user_weights, rows, firsts)
        shown = best_first(paths, SHOWN_REASONS)
        users, places = np.nonzero(np.take_along_axis(paths, shown, 1))
        muted[users, clusters[users, shown[users, places]]] = 0
        after = self.lists(lambda users: forest.scores(muted[self._rows(users)]), floor=0)
        return (after != firsts[:, None]).all(1)[firsts >= 0].mean()


def path_figures(paths: NDArray[np.floating]) -> Figures:
    """From a row of Eq. 3's contributions for each recommendation."""
    shown = np.sort(paths)[:, -SHOWN_REASONS:].sum(1)
    return {"paths": (paths > 0).sum(1).mean(), "top3_share": (shown / paths.sum(1).clip(1e-30)).mean()}


def citation_figures(forest: Forest, leading: NDArray[np.intp]) -> Figures:
    """From each recommendation's largest path: is every reason one cluster, or every cluster one item?"""
    shares = np.unique(leading, return_counts=True)[1] / len(leading)
    weights = forest.memberships
    sizes = weights.sum(axis=0) ** 2 / weights.power(2).sum(axis=0).clip(1e-30)
    return {"clusters_cited": np.exp(-shares @ np.log(shares)), "cited_size": np.median(sizes[leading])}


def explainability(histories: csr_array, members: csr_array, rows: NDArray, clusters: NDArray) -> Figures:
    """A history's share in a recommendation's cluster. By chance, it is the cluster's share of all items."""
    inside = (histories.sign() @ members.T)[rows, clusters]
    return {
        "explainability": (inside / np.diff(histories.indptr)[rows]).mean(),
        "explainability_chance": np.diff(members.indptr)[clusters].mean() / members.shape[1],
    }


def shown_scores(forest: Forest, user_weights: NDArray[np.floating]) -> NDArray[np.floating]:
    """Users × items: each score as its three largest paths alone would make it."""
    clusters, item_weights = _padded(forest.item_weights)
    return np.array(
        [np.sort(own.take(clusters) * item_weights)[:, -SHOWN_REASONS:].sum(1) for own in user_weights]
    )


def _paths(forest: Forest, user_weights: NDArray, rows: NDArray, items: NDArray) -> tuple[NDArray, NDArray]:
    """For each pair of a user's row and an item: the item's few clusters, and the path through each."""
    clusters, item_weights = _padded(forest.item_weights[items])
    return clusters, user_weights[rows[:, None], clusters] * item_weights


def _padded(array: csr_array) -> tuple[NDArray[np.intp], NDArray[np.floating]]:
    """Each row's columns and values, filled up with zeros to the length of the longest."""
    lengths = np.diff(array.indptr)
    filled = np.arange(lengths.max(initial=1)) < lengths[:, None]
    columns, values = np.zeros(filled.shape, np.intp), np.zeros(filled.shape, array.dtype)
    columns[filled], values[filled] = array.indices, array.data
    return columns, values
