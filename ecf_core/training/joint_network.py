"""The parameters of the `joint` recipe, and the loss of one batch."""

import math
from typing import NamedTuple

import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from ecf_core.settings import Settings
from ecf_core.training.labels import Labeller
from ecf_core.training.losses import dependence, hidden_item_agreement
from ecf_core.training.sparse import Pattern
from ecf_core.training.spectral import spectral_vectors

MEMBER_VOTE = 3.0  # how much an item's own clusters add to its vote, beyond the cosine
PRUNED_BELOW = 0.03  # of the item's largest weight
RANKING_WEIGHT = 10.0
START_JITTER = 0.03


class ItemSide(NamedTuple):
    """Items × clusters: the weights as a dense array and as a sparse one, and the votes."""

    weights: Tensor
    pattern: Pattern
    values: Tensor
    votes: Tensor


class JointNetwork(nn.Module):
    """All trees at once."""

    fame: Tensor
    handicap: Tensor

    def __init__(self, likes: csr_array, settings: Settings, random: torch.Generator) -> None:
        super().__init__()
        self.settings = settings
        device, trees = random.device, settings.trees
        vectors = spectral_vectors(likes, trees, settings.dimensions, random)
        vectors += START_JITTER * torch.randn(vectors.shape, generator=random, device=device)
        fans = torch.tensor(likes.sum(axis=0), device=device)
        seeds = torch.multinomial(fans.sqrt().expand(trees, -1), settings.clusters, generator=random)
        self.vectors = nn.Parameter(vectors)
        self.centres = nn.Parameter(vectors.take_along_dim(seeds[..., None], dim=1))
        self.log_sharpness = nn.Parameter(torch.tensor(math.log(10), device=device))
        self.shift = nn.Parameter(torch.tensor(-4.0, device=device))
        self.fame_power = nn.Parameter(torch.tensor(0.5, device=device))
        fame = fans.log1p() - fans.log1p().mean()
        self.register_buffer("fame", fame[:, None] / fame.std(correction=0).clamp(min=1e-3))
        self.register_buffer("handicap", vectors.new_zeros(len(fans), trees * settings.clusters))

    def item_side(self, jitter: Tensor | float = 0.0) -> ItemSide:
        """Eq. 4 and 7, with sharper weights than Eq. 8 so that a few paths carry each score."""
        trees, clusters = self.settings.trees, self.settings.clusters
        by_tree = (normalize(self.vectors, dim=-1) + jitter) @ normalize(self.centres, dim=-1).mT
        cosines = by_tree.transpose(0, 1).flatten(1)
        joined = self._top_of_each_tree(cosines.detach() - self.handicap, self.settings.top_m)
        closeness = cosines.gather(1, joined) - self.handicap.gather(1, joined)
        values = (
            softplus(closeness * self.log_sharpness.exp() + self.shift) * (self.fame_power * self.fame).exp()
        )
        values = (values - PRUNED_BELOW * values.detach().amax(1, keepdim=True)).relu()
        starts = torch.arange(len(joined) + 1, device=joined.device) * joined.shape[1]
        return ItemSide(
            weights=torch.zeros_like(cosines).scatter_(1, joined, values),
            pattern=Pattern(starts, joined.flatten(), trees * clusters),
            values=values.flatten(),
            votes=cosines.scatter_add(1, joined, MEMBER_VOTE * normalize(values, dim=1)),
        )

    def user_weights(self, votes: Tensor, history: Pattern, shown: Tensor) -> Tensor:
        """The differentiable twin of `Forest.user_weights`, over the shown part of each history."""
        taste = history.times(shown / history.row_sums(shown).clamp(min=1)[history.rows], votes)
        joined = self._top_of_each_tree(taste.detach(), self.settings.top_n)
        return taste.relu() * torch.zeros_like(taste).scatter_(1, joined, 1.0)

    def loss(self, history: Pattern, hidden: Tensor, jitter: Tensor, labeller: Labeller) -> Tensor:
        items = self.item_side(jitter)
        users = self.user_weights(items.votes, history, 1 - hidden)
        gram = items.pattern.transposed_times(items.values, items.weights)
        agreement = hidden_item_agreement(users, items.weights, gram, history, hidden)
        label_share = labeller.best(items.weights).values / (items.weights.sum(0)[:, None] + 1e-3)
        label_fit = (label_share + 1e-2).log().sum() / max(label_share.numel(), 1)
        return (
            dependence(normalize(self.centres, dim=-1)).mean()
            - RANKING_WEIGHT * agreement
            - self.settings.tag_weight * label_fit
        )

    @torch.no_grad()
    def gate_by_label(self, labeller: Labeller, jitter: Tensor) -> None:
        """From now on, an item finds it harder to join a cluster whose present tags it lacks."""
        self.handicap = self.settings.off_label_penalty * labeller.misfits(self.item_side(jitter).weights)

    def _top_of_each_tree(self, affinity: Tensor, count: int) -> Tensor:
        """Rows × (trees * count) cluster numbers."""
        trees, clusters = self.settings.trees, self.settings.clusters
        places = affinity.view(-1, trees, clusters).topk(count, sorted=False).indices
        return (places + clusters * torch.arange(trees, device=places.device)[:, None]).flatten(1)
