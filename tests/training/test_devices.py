import copy
import os
import subprocess
import sys

import torch
from ecf_core.training.joint.batches import Batch, hide

import ecf_core as ecf
from ecf_core.training.joint.adam import Adam
from ecf_core.training.joint.network import PACES
from ecf_core.training.sparse import Pattern
from tests.made_up import QUICK
from tests.training.networks import needs_gpu, started_network


@needs_gpu
def test_cuda_and_cpu_agree_on_loss_and_gradients(planted):
    start, history = started_network(planted)
    random = torch.Generator().manual_seed(0)
    batch, jitter = (
        hide(history, 0.6, random),
        torch.randn(history.height, QUICK.dimensions, generator=random),
    )

    def loss_and_gradients(device):
        network = copy.deepcopy(start).to(device)
        moved = Batch(
            *(Pattern(part.starts.to(device), part.columns.to(device), part.width) for part in batch)
        )
        loss, _ = network(moved, jitter.to(device))
        return [value.cpu() for value in (loss, *torch.autograd.grad(loss, list(network.parameters())))]

    on_cpu, on_gpu = (loss_and_gradients(torch.device(name)) for name in ("cpu", "cuda"))
    torch.testing.assert_close(on_gpu, on_cpu, atol=1e-4, rtol=1e-3)


def test_a_step_uses_no_operation_that_would_wait_for_a_gpu(planted):
    network, history = started_network(planted)
    with torch.profiler.profile() as profile:
        batch = hide(history, 0.5, torch.Generator())
        network(batch, torch.zeros(history.height, QUICK.dimensions))[0].backward()
    used = {event.name for event in profile.events()}
    assert "aten::embedding_bag" in used
    assert not used & {"aten::item", "aten::nonzero", "aten::masked_select", "aten::bincount"}


@needs_gpu
def test_a_step_never_waits_for_the_gpu(planted):
    network, _ = started_network(planted)
    network, random = network.cuda(), torch.Generator("cuda")
    history, optimiser = Pattern.of(planted.likes, torch.device("cuda")), Adam(network, PACES)
    jitter = torch.zeros(history.height, QUICK.dimensions, device="cuda")
    torch.cuda.set_sync_debug_mode("error")
    try:
        network(hide(history, 0.5, random), jitter)[0].backward()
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
