import pytest
import torch
from ecf_core.training.labels import Labeller

from ecf_core.training.joint.network import JointNetwork
from ecf_core.training.joint.spectral import spectral_vectors
from ecf_core.training.joint.start import start_forest
from ecf_core.training.sparse import Pattern
from tests.made_up import QUICK

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def started_network(data):
    """An untrained joint network, and all the histories as one batch."""
    random, cpu = torch.Generator().manual_seed(0), torch.device("cpu")
    history, fans = Pattern.of(data.likes, cpu), torch.tensor(data.likes.sum(axis=0))
    vectors = spectral_vectors([history], fans, QUICK.dimensions, random)
    start = start_forest(vectors, fans, QUICK.clusters, QUICK, Labeller(data.item_tags, cpu), random)
    return JointNetwork(start, fans / (fans + 5), reason_weight=0.05, cluster_size=10), history
