"""The `joint` recipe: hide part of each history, and train all trees together to score it highly."""

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor

from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings
from ecf_core.training.fitted import Fitted
from ecf_core.training.joint_network import JointNetwork
from ecf_core.training.labels import Labeller
from ecf_core.training.sparse import Pattern

# Every step touches every item, so batches grow with the users and the cost stays linear in both.
BATCHES_PER_EPOCH = 10
SETTLING_SHARE = 0.25  # the last epochs keep the label gate as it is


def fit_joint(
    likes: csr_array, item_tags: csr_array, settings: Settings, device: torch.device, on_progress: OnProgress
) -> Fitted:
    random = torch.Generator(device).manual_seed(settings.seed)
    shuffler = np.random.default_rng(settings.seed)
    network = JointNetwork(likes, settings, random)
    labeller = Labeller(item_tags, device)
    n_users, n_items = likes.shape
    batches = min(BATCHES_PER_EPOCH, n_users)
    steps = settings.epochs * batches
    optimiser = torch.optim.Adam(network.parameters(), settings.learning_rate, betas=(0.9, 0.99), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: 1 - step / steps)

    def jitter() -> Tensor:
        draw = torch.randn(n_items, settings.dimensions, generator=random, device=device)
        return draw * (settings.noise / settings.dimensions**0.5)

    for epoch in range(settings.epochs):
        epoch_loss = torch.zeros((), device=device)
        for batch, users in enumerate(np.array_split(shuffler.permutation(n_users), batches), 1):
            history = Pattern.of(likes[users], device)
            hidden = torch.rand(len(history.columns), generator=random, device=device) < settings.hidden_share
            loss = network.loss(history, hidden.float(), jitter(), labeller)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            schedule.step()
            epoch_loss += loss.detach() / batches
            # Reading the loss waits for the GPU, so it happens once an epoch.
            reported = epoch_loss.item() if batch == batches else None
            on_progress(Progress("Training", epoch * batches + batch, steps, reported))
        if 1 <= epoch < settings.epochs * (1 - SETTLING_SHARE):
            network.gate_by_label(labeller, jitter())

    with torch.no_grad():
        items = network.item_side()
    labels = labeller.labels(items.weights)
    return Fitted(items.weights.cpu().numpy(), items.votes.cpu().numpy(), labels, "mean_relu")
