"""Rank the tags of a set of items by how much they tell of it."""

from itertools import pairwise

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.model.search import words
from ecf_core.model.tag_shares import TRUE_SHARE, is_true, weight_shares

MOST_TAGS = 4
SAME_ITEMS = 0.8  # the Jaccard index from which two tags are synonyms
SAME_SHARE = 0.7  # "bag" adds nothing to "lunch bag" where this much of the bags' weight is in lunch bags


def telling_tags(
    members: csr_array, item_tags: csr_array, names: pd.Index, least_share: float = TRUE_SHARE
) -> list[dict[int, float]]:
    """For each row of `members`, its best tags' numbers with their shares, by share × log lift.

    A tag that repeats a better one is passed over.
    """
    shares = weight_shares(members, item_tags).tocoo()
    usual = item_tags.mean(axis=0)
    true = is_true(shares.data, usual[shares.col], least_share)
    rows, tags, share = shares.row[true], shares.col[true], shares.data[true]
    order = np.lexsort((tags, -share * np.log(share / usual[tags]), rows))
    starts = np.searchsorted(rows[order], np.arange(members.shape[0] + 1))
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

    def left_out_of(self, ranked: list[tuple[int, float]]) -> dict[int, float]:
        label: dict[int, float] = {}
        for tag, share in ranked:
            same = [other for other in label if self._same(tag, share, other, label[other])]
            if not same:
                if len(label) == MOST_TAGS:
                    break
                label[tag] = share
            elif all(
                self._words[other] < self._words[tag] and share >= SAME_ITEMS * label[other] for other in same
            ):
                # The longer phrase says more, so "jumbo bag" takes the place of "jumbo".
                label = dict((tag, share) if other in same else (other, its) for other, its in label.items())
        return label

    def _same(self, tag: int, share: float, other: int, other_share: float) -> bool:
        if (tag, other) in self._synonyms:
            return True
        nested = self._words[tag] <= self._words[other] or self._words[other] <= self._words[tag]
        return nested and min(share, other_share) >= SAME_SHARE * max(share, other_share)
