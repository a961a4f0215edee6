"""The paper recipe's time for one tree and epoch, beside the same equations written plainly."""

from time import perf_counter

import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, normalize

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource
from ecf_core.training.fit import fit_forest
from ecf_core.training.triples import TripleBatches


@with_source
def paper(source: DataSource) -> None:
    """Time the paper recipe beside a plain one-tree autograd version."""
    data, settings = source.read(), ecf.Settings(recipe="paper", epochs=1, device="cpu")
    plain = _plain_epoch(data, settings)
    began = perf_counter()
    fit_forest(data, settings, valid=data.likes * 0)
    ours = (perf_counter() - began) / settings.trees
    print(
        f"Seconds for a tree and an epoch: plain {plain:.1f}, ours {ours:.1f} ({plain / ours:.1f} × faster)"
    )


def _plain_epoch(data: ecf.Dataset, settings: ecf.Settings) -> float:
    """Dense tensors and torch's own top-k, with affiliations only for the batch's users."""
    likes, tags = torch.tensor(data.likes.toarray()), torch.tensor(data.item_tags.toarray())
    rarity = (len(tags) / tags.sum(0)).log()
    users, items, centres = (
        (0.1 * torch.randn(count, settings.dimensions)).requires_grad_()
        for count in (*likes.shape, settings.clusters)
    )
    optimiser = torch.optim.Adam([users, items, centres], settings.learning_rate)

    def affiliations(similarities: Tensor, count: int) -> Tensor:
        soft = (similarities / settings.temperature).softmax(1)
        hard = torch.zeros_like(soft).scatter(1, similarities.topk(count).indices, 1.0)
        return similarities.sigmoid() * (soft + (hard - soft).detach())

    began = perf_counter()
    for user, liked, (unliked,) in TripleBatches(data.likes, settings.batch_size, 0, torch.device("cpu")):
        cosines = normalize(items) @ normalize(centres).T
        item_weights = affiliations(cosines, settings.top_m)
        user_weights = affiliations(likes[user] @ cosines, settings.top_n)
        ranking = logsigmoid((user_weights * (item_weights[liked] - item_weights[unliked])).sum(1)).sum()
        labels = (
            (item_weights.T @ tags * rarity / settings.tag_temperature).log_softmax(1).topk(4).values.sum()
        )
        independence = (normalize(centres) @ normalize(centres).T).log_softmax(1).trace()
        auxiliary = logsigmoid((users[user] * (items[liked] - items[unliked])).sum(1)).sum()
        optimiser.zero_grad()
        (-(ranking + labels + independence + settings.cf_weight * auxiliary)).backward()
        optimiser.step()
    return perf_counter() - began
