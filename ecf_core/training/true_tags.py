"""Labels made of the tags that are true of each cluster; see `is_true`."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.model.search import words
from ecf_core.model.tag_shares import is_true, weight_shares
from ecf_core.model.telling_tags import telling_tags

LABEL_LENGTH = 4
SAME_ITEMS = 0.8  # the Jaccard index from which two tags are synonyms
SAME_SHARE = 0.7  # "bag" adds nothing to "lunch bag" where this much of the bags' weight is in lunch bags


def true_tags(memberships: csr_array, data: Dataset) -> list[list[str]]:
    """Each cluster's best true tags, from memberships: items × clusters."""
    return [list(label) for label in telling_tags(data, memberships.T.tocsr())]


def true_labels(memberships: csr_array, item_tags: csr_array, names: pd.Index) -> list[list[str]]:
    """Each cluster's best true tags, from memberships (items × clusters) and tags (items × `names`)."""
    spellings = names.tolist()
    return [[spellings[tag] for tag in label] for label in true_tag_numbers(memberships, item_tags, names)]


def true_tag_numbers(memberships: csr_array, item_tags: csr_array, names: pd.Index) -> list[list[int]]:
    """Ranked by share × log lift. A tag that repeats a better one is passed over."""
    shares = weight_shares(memberships.T.tocsr(), item_tags).tocoo()
    usual = item_tags.mean(axis=0)
    true = is_true(shares.data, usual[shares.col])
    clusters, tags, share = shares.row[true], shares.col[true], shares.data[true]
    order = np.lexsort((tags, -share * np.log(share / usual[tags]), clusters))
    starts = np.searchsorted(clusters[order], np.arange(memberships.shape[1] + 1))
    ranked = list(zip(tags[order].tolist(), share[order].tolist(), strict=True))
    repeats = _Repeats(item_tags, names, np.unique(tags))
    return [repeats.left_out_of(ranked[first:end]) for first, end in pairwise(starts.tolist())]


class _Repeats:
    """Knows which of `tags` say the same thing."""

    def __init__(self, item_tags: csr_array, names: pd.Index, tags: NDArray[np.integer]) -> None:
        self._words = dict(zip(tags.tolist(), map(frozenset, words(names[tags])), strict=True))
        held = item_tags[:, tags]
        together, counts = (held.T @ held).tocoo(), held.sum(axis=0)
        same = together.data >= SAME_ITEMS * (counts[together.row] + counts[together.col] - together.data)
        pairs = tags[together.row[same]].tolist(), tags[together.col[same]].tolist()
        self._synonyms = set(zip(*pairs, strict=True))

    def left_out_of(self, ranked: list[tuple[int, float]]) -> list[int]:
        label: dict[int, float] = {}
        for tag, share in ranked:
            if not any(self._same(tag, share, *chosen) for chosen in label.items()):
                label[tag] = share
                if len(label) == LABEL_LENGTH:
                    break
        return list(label)

    def _same(self, tag: int, share: float, other: int, other_share: float) -> bool:
        if (tag, other) in self._synonyms:
            return True
        nested = self._words[tag] <= self._words[other] or self._words[other] <= self._words[tag]
        return nested and min(share, other_share) >= SAME_SHARE * max(share, other_share)
