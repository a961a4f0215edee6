"""Rank the tags of a set of items by how much they tell of it."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ecf_core.data.dataset import Dataset
from ecf_core.model.tag_kinds import is_period, tag_kinds
from ecf_core.model.tag_shares import TRUE_SHARE, is_true, weight_shares

MOST_TAGS = 4
MOST_LIFT = 30  # beyond this, being rarer does not make a tag more telling
ONE_HOLDER = 0.3  # what a tag counts for if one member alone has it
SAME_ITEMS = 0.6  # the Jaccard index from which two tags are synonyms
SAME_SHARE = 0.7  # "bag" adds nothing to "lunch bag" where this much of the bags' weight is in lunch bags


def telling_tags(data: Dataset, members: csr_array, least: float = TRUE_SHARE) -> list[dict[str, float]]:
    """For each row of `members`, its best tags with their shares, by share × log lift.

    A tag that repeats a better one is passed over.
    """
    item_tags = data.label_tags.items
    shares, usual = weight_shares(members, item_tags).tocoo(), item_tags.mean(axis=0)
    true = is_true(shares.data, usual[shares.col], least)
    rows, tags, share = shares.row[true], shares.col[true], shares.data[true]
    if not len(rows):
        return [{} for _ in range(members.shape[0])]
    # The holders' squared weights over the square of their sum: 1 for one holder, and near 0 for many.
    squares = (members.astype(np.float64).power(2) @ item_tags)[rows, tags]
    lonely = squares / (share * members.sum(axis=1, dtype=np.float64)[rows]) ** 2
    merit = share * np.log((share / usual[tags]).clip(max=MOST_LIFT)) * (1 - (1 - ONE_HOLDER) * lonely)
    minor = data.label_tags.names.isin(tag_kinds(data).minor)
    order = np.lexsort((tags, -merit, minor[tags], rows))
    starts = np.searchsorted(rows[order], np.arange(members.shape[0] + 1))
    names = data.label_tags.names.to_numpy(object)
    ranked = list(zip(names[tags[order]].tolist(), share[order].tolist(), strict=True))
    repeats = _Repeats(data, np.unique(tags))
    return [repeats.left_out_of(ranked[first:end]) for first, end in pairwise(starts.tolist())]


class _Repeats:
    """Knows which of `tags` say the same thing."""

    def __init__(self, data: Dataset, tags: NDArray[np.integer]) -> None:
        self._kinds, names = tag_kinds(data), data.label_tags.names.to_numpy(object)[tags]
        held = data.label_tags.items[:, tags]
        together, counts = (held.T @ held).tocoo(), held.sum(axis=0)
        same = together.data >= SAME_ITEMS * (counts[together.row] + counts[together.col] - together.data)
        periods = np.array(list(map(is_period, names)))
        same &= periods[together.row] == periods[together.col]
        self._synonyms = set(zip(names[together.row[same]], names[together.col[same]], strict=True))

    def left_out_of(self, ranked: list[tuple[str, float]]) -> dict[str, float]:
        label: dict[str, float] = {}
        for tag, share in ranked:
            same = [other for other in label if self._same(tag, share, other, label[other])]
            if not same:
                if len(label) == MOST_TAGS:
                    break
                label[tag] = share
            elif all(self._spells_out(tag, other) and share >= SAME_SHARE * label[other] for other in same):
                label = dict((tag, share) if other in same else (other, its) for other, its in label.items())
        return label

    def _same(self, tag: str, share: float, other: str, other_share: float) -> bool:
        stems, phrases = self._kinds.stems, self._kinds.title_phrases
        if (tag, other) in self._synonyms or stems[tag] == stems[other]:
            return True
        if self._abbreviates(tag, other) or self._abbreviates(other, tag):
            return True
        if self._kinds.descriptive and tag in phrases and other in phrases and share == other_share:
            return True  # words of the same titles
        nested = stems[tag] < stems[other] or stems[other] < stems[tag]
        return nested and min(share, other_share) >= SAME_SHARE * max(share, other_share)

    def _spells_out(self, tag: str, other: str) -> bool:
        """Then it takes the other's place: "jumbo bag" that of "jumbo", and "young adult" that of "ya"."""
        if other in self._kinds.descriptive and tag not in self._kinds.descriptive:
            return False
        return self._kinds.stems[other] < self._kinds.stems[tag] or self._abbreviates(other, tag)

    def _abbreviates(self, tag: str, other: str) -> bool:
        return self._kinds.initials.get(other) == tag.casefold()
