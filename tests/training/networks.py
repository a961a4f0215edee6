import numpy as np
import pytest
import torch

from ecf_core.training.joint.examples import Sequences, batches, draw_cuts
from ecf_core.training.joint.network import JointNetwork
from ecf_core.training.joint.spectral import contexts, spectral_vectors
from ecf_core.training.joint.start import fresh_start

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
CPU = torch.device("cpu")
DIMENSIONS = 8


def sequences_of(data):
    return Sequences.of(data.histories, np.ones(data.likes.nnz, bool), np.arange(len(data.items)))


def started_network(data):
    random, popularity = torch.Generator().manual_seed(0), torch.tensor(data.popularity).float()
    vectors = spectral_vectors(contexts(sequences_of(data), data.popularity), DIMENSIONS, random)
    return JointNetwork(
        fresh_start(vectors, popularity, [4, 8, 12], 2, random), popularity, 0.05, 10, timed=True
    )


def one_batch(data, seed=0, device=CPU):
    sequences, random = sequences_of(data), np.random.default_rng(seed)
    return next(batches(sequences, [draw_cuts(sequences, 60, random)], len(data.items), 0.5, random, device))


def dense(pattern, values=1.0):
    table = torch.zeros(pattern.height, pattern.width).double()
    table[pattern.rows, pattern.columns] = torch.as_tensor(values).double()
    return table
