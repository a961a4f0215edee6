"""The parameters of the `joint` recipe, and the loss of one batch."""

import math
from typing import NamedTuple

from torch import Tensor, nn
from torch.nn.functional import normalize

from ecf_core.training.joint.batches import Batch
from ecf_core.training.joint.losses import Picks, effective_sizes, smallness
from ecf_core.training.joint.start import FAME_POWER, Start
from ecf_core.training.sparse import Pattern

MEMBER_VOTE = 6.0  # how much an item's own clusters add to its vote, beyond the cosine
VOICE_POWER = -0.3  # liking a famous item says less
SMALL_SHARE = 0.28  # of the picks' scores may come from clusters under the wanted size
SIZE_PRICES = (0.02, 0.08, 1.0)  # least, first and most
VARIETY = 0.3  # of the reason weight
# Each parameter's step size, as a multiple of the learning rate.
PACES = {"vectors": 0.8, "centres": 1, "logits": 7.5, "offsets": 1, "powers": 1.5, "price": 5}


class ItemSide(NamedTuple):
    weights: Tensor  # one for each seat
    seat_votes: Tensor  # likewise
    voices: Tensor  # how loudly each item votes
    vectors: Tensor  # as long as the voice: times a unit centre, the item's vote on that cluster


class JointNetwork(nn.Module):
    """All trees at once."""

    seats: Tensor
    fame: Tensor
    trust: Tensor  # from 0 to 1: how far each item's likes are more than chance

    def __init__(self, start: Start, trust: Tensor, reason_weight: float, cluster_size: int) -> None:
        super().__init__()
        self.reason_weight, self.cluster_size, like = reason_weight, cluster_size, start.vectors
        self.register_buffer("seats", start.seats)
        self.register_buffer("trust", trust)
        self.register_buffer("fame", start.fame)
        self.vectors = nn.Parameter(start.vectors)
        self.centres = nn.Parameter(start.centres)
        self.logits = nn.Parameter(start.logits)
        self.offsets = nn.Parameter(like.new_zeros(2, len(like)))  # on the log of each item's mass and voice
        self.powers = nn.Parameter(like.new_tensor([FAME_POWER, VOICE_POWER, math.log(MEMBER_VOTE)]))
        self.price = nn.Parameter(like.new_tensor(math.log(SIZE_PRICES[1])))

    def item_side(self) -> ItemSide:
        """An item shares its mass among its seats, and votes with a voice of its own loudness."""
        mass, voice = (self.powers[:2, None] * self.fame + self.offsets).exp()[..., None]
        voice, shares = voice * self.trust[:, None], self.logits.softmax(1)
        return ItemSide(
            weights=shares * mass,
            seat_votes=normalize(shares, dim=1) * (self.powers[2].exp() * voice),
            voices=voice.flatten(),
            vectors=normalize(self.vectors, dim=1) * voice,
        )

    def votes(self, items: ItemSide) -> Tensor:
        """Items × clusters."""
        return (items.vectors @ normalize(self.centres, dim=1).T).scatter_add_(
            1, self.seats, items.seat_votes
        )

    def user_weights(self, items: ItemSide, shown: Pattern, places: Tensor, jitter: Tensor) -> Tensor:
        """The summed votes above zero, without forming `votes`. `places` are those of `shown`."""
        pooled = shown.times(jitter.new_ones(len(shown.columns)), items.vectors)
        loudness = shown.row_sums(items.voices.index_select(0, shown.columns))
        spread = loudness * shown.starts.diff().clamp(min=1).rsqrt()
        votes = (pooled + jitter * spread[:, None]) @ normalize(self.centres, dim=1).T
        seat_votes = items.seat_votes.index_select(0, shown.columns)
        return votes.flatten().scatter_add(0, places.flatten(), seat_votes.flatten()).view_as(votes).relu()

    def places(self, likes: Pattern) -> Tensor:
        """Likes × seats: where each path's user weight is, in a flat users × clusters array."""
        return self.seats.index_select(0, likes.columns).add_((likes.rows * len(self.centres))[:, None])

    def forward(self, batch: Batch, jitter: Tensor) -> tuple[Tensor, Tensor]:
        """The loss to step on, and its part that measures ranking."""
        items, (shown, hidden) = self.item_side(), batch
        shown_places = self.places(shown)
        users = self.user_weights(items, shown, shown_places, jitter)

        def paths(likes: Pattern, places: Tensor) -> Tensor:
            user_weights = users.flatten().gather(0, places.flatten()).view_as(places)
            return user_weights * items.weights.index_select(0, likes.columns)

        def by_cluster(seats: Tensor, values: Tensor) -> Tensor:
            return values.new_zeros(len(self.centres)).scatter_add(0, seats.flatten(), values.flatten())

        masses = by_cluster(self.seats, items.weights)
        unshown_total = users @ masses - shown.row_sums(paths(shown, shown_places).sum(1))
        picks = Picks(paths(hidden, self.places(hidden)), hidden, unshown_total, self.trust)
        loads = by_cluster(self.seats.index_select(0, hidden.columns), picks.carried)
        sizes = effective_sizes(masses, by_cluster(self.seats, items.weights.square()))
        reasons = picks.diffuseness + VARIETY * (loads.square().sum() + 1e-9).log()
        loss = picks.surprise + self.reason_weight * reasons + self._size_loss(loads, sizes)
        return loss, picks.surprise.detach()

    def _size_loss(self, loads: Tensor, sizes: Tensor) -> Tensor:
        """A price on small clusters, which rises while they carry too much and falls while they do not."""
        wanted = self.cluster_size
        self.price.data.clamp_(math.log(SIZE_PRICES[0]), math.log(SIZE_PRICES[2]))
        excess = (loads * (sizes < wanted)).sum().detach() - SMALL_SHARE
        return self.price.detach().exp() * (loads @ smallness(sizes, wanted)) - self.price * excess
