"""The discriminator of A.9, which guesses items from tags for the informativeness metric."""

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_array
from torch import nn
from torch.nn.functional import cross_entropy

from ecf_core.evaluation.clusters import Discriminator, Marks
from ecf_core.progress import OnProgress, Progress, silent

HIDDEN_SIZE, MASKED_SHARE = 64, 0.5
EPOCHS, BATCH_SIZE, LEARNING_RATE = 100, 512, 0.005


def fit_discriminator(item_tags: csr_array, on_progress: OnProgress = silent) -> Discriminator:
    """Small, and always on the CPU with one seed, so that every clustering meets the same one."""
    n_items, n_tags = item_tags.shape
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        network = nn.Sequential(
            nn.Linear(n_tags, HIDDEN_SIZE),
            nn.ReLU(),
            nn.Linear(HIDDEN_SIZE, HIDDEN_SIZE),
            nn.ReLU(),
            nn.Linear(HIDDEN_SIZE, n_items),
        )
        optimiser = torch.optim.Adam(network.parameters(), LEARNING_RATE, fused=True)
        for epoch in range(EPOCHS):
            on_progress(Progress("Learning to guess items from tags", epoch, EPOCHS))
            for items in torch.randperm(n_items).split(BATCH_SIZE):
                tags = torch.tensor(item_tags[items.numpy()].toarray())
                loss = cross_entropy(network(tags * (torch.rand_like(tags) >= MASKED_SHARE)), items)
                optimiser.zero_grad()
                loss.backward()
                optimiser.step()

    @torch.no_grad()
    def guess(labels: Marks) -> NDArray[np.float32]:
        return network(torch.tensor(labels, dtype=torch.float32)).numpy()

    return guess
