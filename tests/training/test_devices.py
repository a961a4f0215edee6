import copy
import os
import subprocess
import sys

import torch

import ecf_core as ecf
from ecf_core.training.joint.adam import Adam
from ecf_core.training.joint.network import STEP_SIZES
from tests.made_up import QUICK
from tests.training.networks import DIMENSIONS, needs_gpu, one_batch, started_network


@needs_gpu
def test_cuda_and_cpu_agree_on_loss_and_gradients(dated):
    start, noise = started_network(dated), torch.randn(one_batch(dated).shown.height, DIMENSIONS)

    def loss_and_gradients(device):
        network = copy.deepcopy(start).to(device)
        loss, _ = network(one_batch(dated, device=device), noise.to(device))
        return [value.cpu() for value in (loss, *torch.autograd.grad(loss, list(network.parameters())))]

    on_cpu, on_gpu = (loss_and_gradients(torch.device(name)) for name in ("cpu", "cuda"))
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-4, rtol=1e-3)


@needs_gpu
def test_a_step_never_waits_for_the_gpu(dated):
    network = started_network(dated).cuda()
    optimiser = Adam(network, STEP_SIZES)
    torch.cuda.set_sync_debug_mode("error")
    try:
        batch = one_batch(dated, device=torch.device("cuda"))
        network(batch, torch.zeros(batch.shown.height, DIMENSIONS, device="cuda"))[0].backward()
        optimiser.step(0.01)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert network.offsets.any()


@needs_gpu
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
