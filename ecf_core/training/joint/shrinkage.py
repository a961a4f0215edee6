"""With too little evidence, clusters only learn chance. Scores then lean on a cluster of what is popular."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from ecf_core.arrays import row_values
from ecf_core.model.forest import Forest
from ecf_core.training import ranks

MOST_PROBES, PROBED_SHARE, LEAST_PROBES = 500, 0.1, 50
ODDS = 2.0 ** np.arange(-2, 7)  # of popularity against the clusters
MEMBER_SHARE = 0.01  # of all membership, so that the cluster does not make its items seem alike


class Probes(NamedTuple):
    """A few users' latest likes, which training has not seen."""

    histories: csr_array  # of those users, without them
    items: NDArray[np.integer]


def set_probes_aside(
    histories: csr_array, popularity: NDArray[np.integer], random: np.random.Generator
) -> tuple[NDArray[np.bool_], Probes]:
    """Which entries are left to learn from, and the others."""
    count = int(min(MOST_PROBES / ranks.count(), PROBED_SHARE * histories.nnz))
    starts = histories.indptr
    users = np.sort(random.permutation(np.flatnonzero(np.diff(starts) > 1))[:count])
    latest = [
        starts[user] + random.choice(np.flatnonzero(row_values(histories, user) == 1)) for user in users
    ]
    entries = np.array(latest, np.intp)
    usable = popularity[histories.indices[entries]] > 2  # a rare item needs every like it has
    usable &= ranks.total(usable.sum()) >= LEAST_PROBES
    learned = np.ones(histories.nnz, bool)
    learned[entries[usable]] = False

    earlier, items = histories[users[usable]], histories.indices[entries[usable]]
    earlier.data = (earlier.data - 1).clip(1) * (earlier.indices != items.repeat(np.diff(earlier.indptr)))
    earlier.eliminate_zeros()
    return learned, Probes(earlier, items)


def shrunk(forest: Forest, probes: Probes, popularity: NDArray[np.integer]) -> Forest:
    """With a last cluster for popularity, if that predicts the probes better than the other clusters do.

    Every like casts the same vote for it: the one under which the probes are likeliest.
    """
    (histories, liked), weights = probes, forest.item_weights
    users = forest.user_weights(histories) * np.diff(histories.indptr)[:, None]
    expected = popularity * forest.trend / (popularity @ forest.trend)
    seen, voters = histories.sign(), forest.voting.decayed(histories)[1].sum(axis=1)
    scores = weights[liked].multiply(users).sum(axis=1)
    totals = (users @ weights.sum(axis=0) - (seen @ weights).multiply(users).sum(axis=1)).clip(scores)

    all_totals, all_voters = ranks.total([totals.sum(), voters.sum()])
    if not all_totals:
        return forest
    votes = ODDS * all_totals / all_voters
    pulls = votes[:, None] * voters
    chances = (scores + pulls * expected[liked]) / (totals + pulls * (1 - seen @ expected))
    best = ranks.total(np.log(chances).sum(1)).argmax()
    if ODDS[best] < 1:
        return forest

    mass = MEMBER_SHARE * forest.memberships.sum()
    members = mass * popularity / popularity.sum()
    vote = np.full(len(members), votes[best] / (members @ forest.trend))

    def with_column(array: csr_array, column: NDArray[np.floating]) -> csr_array:
        return hstack([array, csr_array(column[:, None].astype(np.float32))], "csr")

    centres = forest.voting.centres
    assert centres is not None
    voting = replace(
        forest.voting,
        centres=np.pad(centres, ((0, 1), (0, 0))),
        direct=with_column(forest.voting.direct, vote),
    )
    return replace(
        forest,
        memberships=with_column(forest.memberships, members),
        voting=voting,
        labels=[*forest.labels, []],
        tree_of=np.append(forest.tree_of, 0),
    )
