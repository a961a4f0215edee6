"""The loss of the `joint` recipe. With u a user's weights and m the memberships,

    score(j) = Σ_c u[c] · m[j, c]        p(j) = score(j) / Σ of the scores of all items that are not shown

    loss = − Σ_j w_j · log(p(j) + FLOOR / items)                         ranking
           − reason_weight · Σ_j v_j · log(Σ_c s[j, c]² + 0.05)          few paths carry a score
           + VARIETY · Σ_c load[c]³                                      no cluster is everyone's reason
           + SIZE · Σ_c load[c] · max(log(cluster_size / size[c]), 0)    reasons cite real groups
           + SELF · Σ_j Σ_c v_j · s[j, c] · max(m[j, c] / Σ_i m[i, c] − OWN_PART, 0)    not j alone

j runs over a batch's targets, whose weights w add up to 1. Reasons are read at the top of a list, so v is
w · p, scaled to add up to 1 and held constant. s[j, c] is cluster c's share of the score, load[c] is
Σ_j v_j · s[j, c], and size[c] is the effective number of members, (Σ_i m[i, c])² / Σ_i m[i, c]².
"""

from torch import Tensor

FLOOR = 0.2  # of an even chance: a like that nothing predicts must not dominate the loss
VARIETY, SIZE, SELF = 130.0, 0.07, 0.5
OWN_PART = 0.3
TINY = 1e-12


def ranking_loss(chances: Tensor, weights: Tensor, n_items: int) -> Tensor:
    return -weights @ (chances + FLOOR / n_items).log()


def diffuseness(path_shares: Tensor, prominence: Tensor) -> Tensor:
    """`path_shares` is s, targets × candidates, and `prominence` is v."""
    return -prominence @ ((path_shares * path_shares).sum(1) + 0.05).log()


def cluster_loss(carried: Tensor, memberships: Tensor, candidates: Tensor, width: int, size: float) -> Tensor:
    """The last three terms. `carried` is v · s summed for each item; like the rest, items × candidates."""
    loads, masses, squares = (
        by_cluster(candidates, values, width) for values in (carried, memberships, memberships.square())
    )
    shortfall = ((size * squares + TINY) / (masses.square() + TINY)).log().relu()
    own_parts = memberships / (masses.gather(0, candidates.flatten()).view_as(candidates) + TINY)
    circularity = (carried * (own_parts - OWN_PART).relu()).sum()
    return VARIETY * loads.pow(3).sum() + SIZE * loads @ shortfall + SELF * circularity


def by_cluster(candidates: Tensor, values: Tensor, width: int) -> Tensor:
    return values.new_zeros(width).scatter_add(0, candidates.flatten(), values.flatten())
