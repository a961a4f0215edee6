"""One tree of the `paper` recipe: Eq. 4-18."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn
from torch.nn.functional import normalize

from ecf_core.settings import Settings
from ecf_core.training.backbones import Embeddings
from ecf_core.training.early_stopping import Learner
from ecf_core.training.losses import bpr, dependence, tag_spread
from ecf_core.training.paper.labels import LABEL_LENGTH, Labeller
from ecf_core.training.sparse import FixedMatrix
from ecf_core.training.triples import Triples

START_SPREAD = 0.1


class Batch(NamedTuple):
    triples: Triples  # with one draw of unliked items for each tree
    histories: FixedMatrix  # a row for each distinct user among them
    history_rows: Tensor  # each triple's row there


class Shared(NamedTuple):
    """What all trees read and none changes."""

    settings: Settings
    likes: csr_array
    labeller: Labeller
    graph: FixedMatrix | None  # for the LightGCN backbone


def top_mask(similarities: Tensor, count: int) -> Tensor:
    """Eq. 7: 1 at each row's `count` highest places, else 0."""
    plain = similarities.detach()
    # NumPy's vectorised sort of short rows is ten times as fast as torch's topk on a CPU.
    on_cpu = plain.device.type == "cpu"
    ordered = torch.from_numpy(np.sort(plain.numpy())) if on_cpu else plain.sort().values
    return torch.ge(plain, ordered[:, -count, None], out=ordered.new_empty(plain.shape))


def affiliations(similarities: Tensor, count: int, temperature: float) -> Tensor:
    """Eq. 8-10: the sigmoid at each row's top places. The mask passes on the gradient of a softmax."""
    relaxed = (similarities / temperature).softmax(1)
    # Eq. 10, bracketed so that rounding cannot move the mask off 0 and 1.
    return similarities.sigmoid() * (top_mask(similarities, count) + (relaxed - relaxed.detach()))


class Tree(Learner):
    def __init__(self, number: int, shared: Shared, random: torch.Generator) -> None:
        super().__init__()
        self.number, self.shared, self.settings = number, shared, shared.settings
        assert self.settings.dimensions, "this recipe has a default of its own"
        self.embeddings = Embeddings(shared.likes.shape, self.settings.dimensions, START_SPREAD, random)
        items = self.embeddings.items.detach()
        order = torch.randperm(len(items), generator=random, device=random.device)
        self.centres = nn.Parameter(items[order[: self.settings.clusters]])

    def cosines(self, item_vectors: Tensor) -> Tensor:
        """Eq. 4, items × clusters."""
        inverse_lengths = (item_vectors * item_vectors).sum(1, keepdim=True).clamp(min=1e-24).rsqrt()
        return (item_vectors * inverse_lengths) @ normalize(self.centres).T

    def item_weights(self, cosines: Tensor) -> Tensor:
        return affiliations(cosines, self.settings.top_m, self.settings.temperature)

    def user_weights(self, histories: FixedMatrix, cosines: Tensor) -> Tensor:
        return affiliations(histories @ cosines, self.settings.top_n, self.settings.temperature)

    def item_side(self) -> tuple[Tensor, Tensor]:
        """The cosines and the item weights."""
        cosines = self.cosines(self.embeddings(self.shared.graph)[1])
        return cosines, self.item_weights(cosines)

    def loss(self, batch: Batch) -> Tensor:
        """Eq. 18. Every term is a sum, as published; dividing the whole by one number keeps their balance."""
        settings, triples = self.settings, batch.triples
        pairs = torch.cat([triples.liked, triples.unliked[self.number]])
        user_vectors, item_vectors = self.embeddings(self.shared.graph)
        cosines = self.cosines(item_vectors)
        item_weights = self.item_weights(cosines)
        user_weights = self.user_weights(batch.histories, cosines).index_select(0, batch.history_rows)

        ranking = bpr(user_weights, *item_weights.index_select(0, pairs).chunk(2))
        tags = tag_spread(
            self.shared.labeller.strengths(item_weights), settings.tag_temperature, LABEL_LENGTH
        )
        independence = dependence(normalize(self.centres)[None]).sum()
        auxiliary = bpr(
            user_vectors.index_select(0, triples.users), *item_vectors.index_select(0, pairs).chunk(2)
        )
        return (ranking + tags + independence + settings.cf_weight * auxiliary) / settings.batch_size

    def scorer(self) -> Callable[[Tensor], Tensor]:
        cosines, item_weights = self.item_side()

        def scores(users: Tensor) -> Tensor:
            histories = FixedMatrix(self.shared.likes[users.cpu().numpy()], users.device)
            return self.user_weights(histories, cosines) @ item_weights.T

        return scores
