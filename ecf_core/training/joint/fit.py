"""The `joint` recipe: hide part of each history, and train all trees together to score it highly."""

import torch
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.training import ranks
from ecf_core.training.fitted import Fitted
from ecf_core.training.joint.adam import Adam
from ecf_core.training.joint.batches import hide, user_batches
from ecf_core.training.joint.defaults import Chosen, choose
from ecf_core.training.joint.network import PACES, JointNetwork
from ecf_core.training.joint.spectral import spectral_vectors
from ecf_core.training.joint.start import start_forest
from ecf_core.training.labels import Labeller
from ecf_core.training.sparse import Pattern

# Both are shares of the item's largest weight.
PRUNED_BELOW, OFF_LABEL_PRUNED_BELOW = 0.01, 0.3


def fit_joint(
    likes: csr_array,
    item_tags: csr_array,
    clusters: int,
    settings: Settings,
    device: torch.device,
    on_progress: OnProgress,
) -> Fitted:
    random = torch.Generator(device).manual_seed(settings.seed)
    labeller = Labeller(item_tags, device)
    fans = torch.tensor(ranks.total(likes.sum(axis=0)), dtype=torch.float32, device=device)
    batches = user_batches(likes, settings, settings.trees * clusters, device)
    n_users, n_likes = ranks.total([likes.shape[0], likes.nnz])
    chosen = choose(settings, n_users, n_likes, len(fans))
    vectors = spectral_vectors(batches, fans, chosen.dimensions, random)
    start = start_forest(vectors, fans, clusters, settings, labeller, random)
    trust = fans**2 / (fans**2 + chosen.trusted_likes**2)
    network = JointNetwork(start, trust, chosen.reason_weight, settings.cluster_size)
    random.manual_seed(random.initial_seed() + 2**32 * (1 + ranks.rank()))
    _descend(network, batches, settings.learning_rate, chosen, random, on_progress)
    with torch.no_grad():
        items = network.item_side()
        votes = network.votes(items)
        weights, labels = _pruned_and_labelled(items.weights, network.seats, votes.shape[1], labeller)
    return Fitted(weights.cpu().numpy(), votes.cpu().numpy(), labels, "mean_relu")


def _descend(
    network: JointNetwork,
    batches: list[Pattern],
    learning_rate: float,
    chosen: Chosen,
    random: torch.Generator,
    on_progress: OnProgress,
) -> None:
    device, steps = random.device, chosen.epochs * len(batches)
    losses_of, optimiser = ranks.in_step(network), Adam(network, PACES)
    for epoch in range(chosen.epochs):
        epoch_loss = torch.zeros((), device=device)
        for number, histories in enumerate(batches, 1):
            step = epoch * len(batches) + number
            jitter = torch.randn(histories.height, chosen.dimensions, generator=random, device=device)
            jitter *= chosen.noise / chosen.dimensions**0.5
            loss, surprise = losses_of(hide(histories, chosen.hidden_share, random), jitter)
            loss.backward()
            optimiser.step(learning_rate * (1 - (step - 1) / steps))
            epoch_loss += surprise / (len(batches) * ranks.count())
            # Reading the loss waits for the GPU, so it happens once an epoch.
            reported = ranks.summed(epoch_loss).item() if number == len(batches) else None
            on_progress(Progress("Training", step, steps, reported))


def _pruned_and_labelled(
    seat_weights: Tensor, seats: Tensor, width: int, labeller: Labeller
) -> tuple[Tensor, list[list[int]]]:
    """Items × clusters, without the slight weights, or the minor ones that belie their cluster's label."""
    relative = seat_weights / seat_weights.amax(1, keepdim=True)
    kept = seat_weights * (relative >= PRUNED_BELOW)
    weights = seat_weights.new_zeros(len(seats), width).scatter_(1, seats, kept)
    labels = labeller.distinct_labels(weights)
    belies = labeller.misfits(labels).gather(1, seats) & (relative < OFF_LABEL_PRUNED_BELOW)
    return weights.scatter_(1, seats, kept * ~belies), labels
