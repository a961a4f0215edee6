"""The `joint` recipe: cut each history, and train all trees together to score what came next highly."""

import math
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack

from ecf_core.arrays import unit_rows
from ecf_core.data.dataset import Dataset
from ecf_core.model.forest import Forest
from ecf_core.model.model import Model
from ecf_core.model.tag_kinds import tag_kinds
from ecf_core.model.votes import Votes
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.training import ranks
from ecf_core.training.continuation import inheritance, under_earlier_numbers
from ecf_core.training.joint.adam import Adam
from ecf_core.training.joint.examples import Sequences, batches, draw_cuts, repetitions
from ecf_core.training.joint.network import STEP_SIZES, UPDATE_STEP_SIZES, JointNetwork
from ecf_core.training.joint.new_items import by_candidate, place_by_tags
from ecf_core.training.joint.shrinkage import set_probes_aside, shrunk
from ecf_core.training.joint.sizes import epoch_shape, tree_sizes
from ecf_core.training.joint.spectral import contexts, spectral_vectors, with_tags
from ecf_core.training.joint.start import continued_start, fresh_start
from ecf_core.training.joint.trend import fit_trend
from ecf_core.training.true_tags import true_tags

DAMPING = 0.6  # the step size falls by this power of how often an example repeats
PRUNED_BELOW = 0.01  # of the item's largest membership


def fit_joint(
    data: Dataset, settings: Settings, device: torch.device, on_progress: OnProgress, earlier: Model | None
) -> Forest:
    """`settings` have no automatic values left. Until the end, only items that someone likes are counted."""
    assert settings.clusters and settings.dimensions and settings.reason_weight is not None
    liked = np.flatnonzero(data.popularity)
    # The first generator is the same on every rank, and the second differs.
    shared = torch.Generator(device).manual_seed(settings.seed)
    random = np.random.default_rng([settings.seed, ranks.rank()])

    histories, times = ranks.own_histories(data)
    trend, ages = fit_trend(data, histories.indices, times)
    learned, probes = set_probes_aside(histories, data.popularity, random)
    sequences = Sequences.of(histories, learned, liked, ages)
    del histories, times, ages, learned

    popularity = torch.tensor(data.popularity[liked], dtype=torch.float32, device=device)
    vectors = spectral_vectors(contexts(sequences, data.popularity[liked]), settings.dimensions, shared)
    vectors = with_tags(vectors, _useful_tags(data)[liked], popularity, settings.tag_weight)
    if earlier is None:
        sizes = tree_sizes(settings.trees, settings.clusters, len(liked))
        start = fresh_start(vectors, popularity, sizes, settings.top_m, shared)
    else:
        inherited = inheritance(earlier, data, settings.seed)
        start = continued_start(vectors, inherited, settings.top_m)
    network = JointNetwork(
        start, popularity, settings.reason_weight, settings.cluster_size, data.like_times is not None
    )
    optimiser = Adam(network, STEP_SIZES if earlier is None else UPDATE_STEP_SIZES)
    _descend(network, optimiser, sequences, epoch_shape(data), settings, random, on_progress)

    forest = shrunk(as_forest(network, data, trend, settings.top_n), probes, data.popularity)
    if earlier is not None:
        forest = under_earlier_numbers(forest, data, earlier, inherited.numbers)
    return replace(forest, labels=true_tags(forest.memberships, data))


def _useful_tags(data: Dataset) -> csr_array:
    """Items × tags, without those that say little of an item, such as "to-read" or a stray title word."""
    return data.label_tags.items[:, ~data.label_tags.names.isin(tag_kinds(data).minor)]


def _descend(
    network: JointNetwork,
    optimiser: Adam,
    sequences: Sequences,
    epoch: tuple[int, int],
    settings: Settings,
    random: np.random.Generator,
    on_progress: OnProgress,
) -> None:
    assert settings.epochs and settings.hidden_share and settings.noise is not None
    (steps_per_epoch, batch_size), (n_items, dimensions) = epoch, network.vectors.shape
    device, steps = network.vectors.device, settings.epochs * steps_per_epoch
    cuts = draw_cuts(sequences, steps * math.ceil(batch_size / ranks.count()), random)
    # An example seen twice is no more evidence, so smaller steps keep it from being learned by heart.
    rate = settings.learning_rate * (ranks.total(repetitions(sequences, cuts)) / ranks.count()) ** -DAMPING
    examples = batches(sequences, np.split(cuts, steps), n_items, settings.hidden_share, random, device)
    noise_source = torch.Generator(device).manual_seed(int(random.integers(2**32)))
    ranks.copy_from_first(network)
    epoch_loss = torch.zeros((), device=device)
    for step, batch in enumerate(examples, 1):
        noise = torch.randn(batch.shown.height, dimensions, generator=noise_source, device=device)
        loss, ranking = network(batch, noise * (settings.noise / dimensions**0.5))
        loss.backward()
        ranks.share_gradients(network)
        optimiser.step(rate * (1 - (step - 1) / steps))
        epoch_loss += ranking / (steps_per_epoch * ranks.count())
        reported = None
        if step % steps_per_epoch == 0:  # reading the loss waits for the GPU
            reported, epoch_loss = ranks.summed(epoch_loss).item(), torch.zeros_like(epoch_loss)
        on_progress(Progress("Training", step, steps, reported))


@torch.no_grad()
def as_forest(network: JointNetwork, data: Dataset, trend: NDArray[np.float32], top_n: int) -> Forest:
    """Over the whole catalogue, with no labels yet."""
    memberships, direct, _, liked_vectors, centres = (part.cpu().numpy() for part in network.factors())
    candidates, width = network.candidates.cpu().numpy(), len(centres)
    kept = ~(memberships < PRUNED_BELOW * memberships.max(1, keepdims=True))
    members, votes = (by_candidate(values * kept, candidates, width) for values in (memberships, direct))

    liked, new = np.flatnonzero(data.popularity), np.flatnonzero(data.popularity == 0)
    item_tags, order = _useful_tags(data), np.argsort(np.append(liked, new))
    new_members = place_by_tags(members, item_tags[liked], item_tags[new])
    # A new item has no vector. It votes for its own clusters, as strongly as the usual item does.
    new_votes = unit_rows(new_members) * np.median(np.linalg.norm(direct, axis=1))
    vectors = np.zeros((len(order), liked_vectors.shape[1]), np.float32)
    vectors[liked] = liked_vectors
    decay = network.decay.clamp(min=0).tolist()

    def whole(of_liked: csr_array, of_new: csr_array) -> csr_array:
        return vstack([of_liked, of_new], "csr", np.float32)[order]

    return Forest(
        memberships=whole(members, new_members),
        trend=trend,
        voting=Votes(vectors, centres, whole(votes, new_votes), (decay[0], decay[1])),
        labels=[[] for _ in range(width)],
        tree_of=network.tree_of.cpu().numpy(),
        top_n=top_n,
        user_rule="mean_relu",
    )
