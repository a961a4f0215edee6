import copy
import os
import subprocess
import sys

import pytest
import torch

import ecf_core as ecf
from ecf_core.training.joint_network import JointNetwork
from ecf_core.training.labels import Labeller
from ecf_core.training.sparse import Pattern
from tests.made_up import QUICK

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


def test_cuda_and_cpu_agree_on_loss_and_gradients(planted):
    random = torch.Generator().manual_seed(0)
    start = JointNetwork(planted.likes, QUICK, random)
    hidden = (torch.rand(planted.likes.nnz, generator=random) < 0.6).float()
    jitter = 0.2 * torch.randn(len(planted.items), QUICK.dimensions, generator=random)

    def loss_and_gradients(device):
        network, labeller = copy.deepcopy(start).to(device), Labeller(planted.item_tags, device)
        network.gate_by_label(labeller, jitter.to(device))
        loss = network.loss(Pattern.of(planted.likes, device), hidden.to(device), jitter.to(device), labeller)
        return [value.cpu() for value in (loss, *torch.autograd.grad(loss, list(network.parameters())))]

    on_cpu, on_gpu = (loss_and_gradients(torch.device(name)) for name in ("cpu", "cuda"))
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-4, rtol=1e-3)


def test_a_run_trained_on_a_gpu_opens_and_retrains_without_one(planted, artifacts):
    trained = ecf.train(planted, QUICK.changed(device="cuda"))
    trained.save(artifacts / "gpu")
    assert trained.manifest.device == "cuda"
    assert trained.manifest.metrics["ecf"]["ndcg@10"] > 2 * trained.manifest.metrics["popularity"]["ndcg@10"]

    def without_gpu(*arguments):
        hidden = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
        return subprocess.check_output(
            [sys.executable, "-m", "ecf_core", *arguments], env=hidden, encoding="utf-8"
        )

    assert trained.recommend("u1")["item"][0] in without_gpu("recommend", "--user", "u1").splitlines()[1]
    assert "ndcg@20" in without_gpu("train", "--from-run", "gpu", "--set", "epochs=1")
