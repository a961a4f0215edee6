"""Where the `joint` recipe starts: cluster centres, and the few clusters that each item may join."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import normalize

from ecf_core.settings import Settings
from ecf_core.training.labels import Labeller

SHARPNESS = 9.0  # turns a cosine into a starting logit
FAME_POWER = 0.7


class Start(NamedTuple):
    vectors: Tensor  # items × dimensions
    centres: Tensor  # clusters × dimensions
    seats: Tensor  # items × (trees * top_m): the numbers of the clusters that the item may join
    logits: Tensor  # one for each seat
    fame: Tensor  # the log of each item's likes, centred


def start_forest(
    vectors: Tensor,
    fans: Tensor,
    clusters: int,
    settings: Settings,
    labeller: Labeller,
    random: torch.Generator,
) -> Start:
    """Each tree draws well-liked items as centres and takes one K-means step. Seats go by cosine (Eq. 4)."""
    centres = vectors[
        torch.multinomial(fans.expand(settings.trees, -1), clusters, generator=random).flatten()
    ]
    nearest = _best_of_each_tree(vectors @ centres.T, clusters, 1)
    for tree in nearest.T:
        centres.index_add_(0, tree, vectors, alpha=1000)  # a centre that drew no item stays where it is
    centres = normalize(centres, dim=1)

    cosines, fame = vectors @ centres.T, fans.log() - fans.log().mean()
    seats = _best_of_each_tree(cosines, clusters, settings.top_m)
    weights = (SHARPNESS * cosines.gather(1, seats)).softmax(1) * (FAME_POWER * fame).exp()[:, None]
    labels = labeller.labels(torch.zeros_like(cosines).scatter_(1, seats, weights))
    cosines.sub_(labeller.misfits(labels).float(), alpha=settings.off_label_penalty)
    seats = _best_of_each_tree(cosines, clusters, settings.top_m)
    return Start(vectors, centres, seats, SHARPNESS * cosines.gather(1, seats), fame)


def _best_of_each_tree(affinity: Tensor, clusters: int, count: int) -> Tensor:
    places = affinity.view(len(affinity), -1, clusters).topk(count).indices
    return (places + torch.arange(0, affinity.shape[1], clusters, device=places.device)[:, None]).flatten(1)
