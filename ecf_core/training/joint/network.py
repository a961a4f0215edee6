"""The parameters of the `joint` recipe, and the loss of one batch."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ecf_core.training.joint.examples import Batch
from ecf_core.training.joint.losses import TINY, by_cluster, cluster_loss, diffuseness, ranking_loss
from ecf_core.training.joint.start import Start, logit_scales
from ecf_core.training.joint.user_weights import UserWeights

# Starting values, which training moves.
MASS_POWER, STRENGTH_POWER = 0.95, -0.35  # of popularity: liking a best seller says less
DIRECT_VOTE = 7.0  # what an item's own clusters add to its vote, beyond the cosine
DECAY = (0.3, 0.7)
HALF_CONFIDENCE = 3  # an item with this many likes counts half, as a voter and as a target
# Each parameter's step size, as a multiple of the learning rate.
STEP_SIZES = {
    "vectors": 0.5,
    "centres": 1,
    "logits": 6,
    "offsets": 0.6,
    "powers": 1.5,
    "decay": 1,
    "gains": 2,
}
# An update has few steps in which to learn the items' masses again, and its shares should stay put.
UPDATE_STEP_SIZES = STEP_SIZES | {"offsets": 1.5, "logits": 3}


class Factors(NamedTuple):
    """An item's vote for a cluster is vectors[item] @ centres[cluster], plus `direct` for its candidates."""

    memberships: Tensor  # items × candidates
    direct: Tensor  # items × candidates
    strengths: Tensor  # of each item's vote
    vectors: Tensor  # items × dimensions, each as long as its strength
    centres: Tensor  # clusters × dimensions


class JointNetwork(nn.Module):
    """All trees at once."""

    candidates: Tensor
    tree_of: Tensor
    log_popularity: Tensor
    confidence: Tensor
    logit_scales: Tensor

    def __init__(
        self, start: Start, popularity: Tensor, reason_weight: float, cluster_size: float, timed: bool
    ) -> None:
        super().__init__()
        self.reason_weight, self.cluster_size, like = reason_weight, cluster_size, start.vectors
        self.register_buffer("candidates", start.candidates)
        self.register_buffer("tree_of", start.tree_of)
        self.register_buffer("log_popularity", popularity.log() - popularity.log().mean())
        self.register_buffer("confidence", popularity**2 / (popularity**2 + HALF_CONFIDENCE**2))
        self.vectors = nn.Parameter(start.vectors)
        self.centres = nn.Parameter(start.centres)
        self.register_buffer("logit_scales", logit_scales(popularity))
        self.logits = nn.Parameter(start.logits / self.logit_scales)
        self.offsets = nn.Parameter(like.new_zeros(2, len(like)))  # on each item's log mass and log strength
        self.powers = nn.Parameter(like.new_tensor([MASS_POWER, STRENGTH_POWER]))
        self.decay = nn.Parameter(like.new_tensor(DECAY)) if timed else nn.Buffer(like.new_zeros(2))
        # For each tree, the log of a factor on each of the two parts of a vote.
        self.gains = nn.Parameter(like.new_zeros(2, int(start.tree_of[-1]) + 1))

    def factors(self) -> Factors:
        """An item shares its mass among its candidates, and votes with a strength of its own."""
        mass, strength = (self.powers[:, None] * self.log_popularity + self.offsets).exp()[..., None]
        strength, shares = strength * self.confidence[:, None], (self.logits * self.logit_scales).softmax(1)
        cosine_gains, direct_gains = self.gains.exp().index_select(1, self.tree_of)
        direct_gains = DIRECT_VOTE * direct_gains.index_select(0, self.candidates[0])
        return Factors(
            memberships=shares * mass,
            direct=_scaled_to(shares, strength) * direct_gains,
            strengths=strength.flatten(),
            vectors=_scaled_to(self.vectors, strength),
            centres=_scaled_to(self.centres, cosine_gains[:, None]),
        )

    def paths(self, factors: Factors, batch: Batch, noise: Tensor) -> tuple[Tensor, Tensor]:
        """Each target's paths, targets × candidates, and each example's total score of all unshown items."""
        shown, targets, width = batch.shown, batch.targets, len(self.centres)
        cosine_recency, direct_recency = (-self.decay[:, None] * batch.ranks.log()).exp()
        lengths = cosine_recency * factors.strengths.index_select(0, shown.columns)
        spread = (shown.row_sums(lengths.square()) + TINY).sqrt()
        # Scores are sums over clusters, so their total over all items is one dot product.
        totals, at_shown, at_targets = UserWeights.apply(
            shown.times(cosine_recency, factors.vectors) + noise * spread[:, None],
            factors.centres,
            factors.direct.index_select(0, shown.columns) * direct_recency[:, None],
            by_cluster(self.candidates, factors.memberships, width),
            *(
                self.candidates.index_select(0, likes.columns).add_((likes.rows * width)[:, None])
                for likes in (shown, targets)
            ),
        )
        shown_scores = (at_shown * factors.memberships.index_select(0, shown.columns)).sum(1)
        target_paths = at_targets * factors.memberships.index_select(0, targets.columns)
        return target_paths, totals - shown.row_sums(shown_scores)

    def forward(self, batch: Batch, noise: Tensor) -> tuple[Tensor, Tensor]:
        """The loss that `losses` states, and its ranking term."""
        factors, shown, targets, width = self.factors(), batch.shown, batch.targets, len(self.centres)
        target_paths, totals = self.paths(factors, batch, noise)
        scores = target_paths.sum(1)
        # The targets' own scores are a true floor, which rounding in that difference can undercut.
        totals = torch.maximum(totals, targets.row_sums(scores)) + 1e-6
        chances = scores / totals.index_select(0, targets.rows)
        weights = batch.weights * self.confidence.index_select(0, targets.columns)
        weights = _adding_up_to_one(weights * (shown.starts.diff() > 0).index_select(0, targets.rows))
        ranking = ranking_loss(chances, weights, targets.width)

        prominence = _adding_up_to_one(weights * chances.detach())
        path_shares = target_paths * (scores + 1e-6).reciprocal()[:, None]
        carried = torch.zeros_like(self.logits).index_add(
            0, targets.columns, path_shares * prominence[:, None]
        )
        reasons = self.reason_weight * diffuseness(path_shares, prominence)
        clusters = cluster_loss(carried, factors.memberships, self.candidates, width, self.cluster_size)
        return ranking + reasons + clusters, ranking.detach()


def _scaled_to(rows: Tensor, lengths: Tensor) -> Tensor:
    return rows * (lengths * ((rows * rows).sum(1, keepdim=True) + TINY).rsqrt())


def _adding_up_to_one(weights: Tensor) -> Tensor:
    return weights / (weights.sum() + TINY)
