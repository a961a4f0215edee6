"""One rank of a torchrun job: fits and updates on dated likes, and saves what it saw and what it learned."""

import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch

import ecf_core as ecf
from ecf_core.model.model import Model
from ecf_core.training import ranks
from ecf_core.training.fit import fit_forest
from ecf_core.training.joint.network import JointNetwork
from tests.made_up import QUICK, dated_likes, planted_tables

seen, forward, share_gradients = {}, JointNetwork.forward, ranks.share_gradients


def noting_noise(network, batch, noise):
    seen["noise"] = noise.numpy()
    return forward(network, batch, noise)


def noting_gradients(network):
    seen["gradient"] = network.logits.grad.numpy().copy()
    share_gradients(network)
    seen["step"] = network.logits.grad.numpy().copy()


if __name__ == "__main__":
    data = ecf.read_dataset(dated_likes(), planted_tables()[1])
    with (
        ranks.joined(torch.device("cpu")),
        patch.object(JointNetwork, "forward", noting_noise),
        patch.object(ranks, "share_gradients", noting_gradients),
    ):
        fresh = fit_forest(data, QUICK)
        updated = fit_forest(data, QUICK, start=Model(data=data, forest=fresh, atlas=pd.DataFrame()))
        weights = {"fresh": fresh.item_weights.toarray(), "updated": updated.item_weights.toarray()}
        np.savez(Path(sys.argv[1], str(ranks.rank())), **seen, **weights)
