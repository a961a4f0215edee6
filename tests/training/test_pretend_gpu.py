"""The CUDA branches, run on a pretend GPU."""

import numpy as np
import pytest
import torch

import ecf_core as ecf
from ecf_core import baselines
from ecf_core.baselines.interface import TrainingData
from ecf_core.evaluation.protocol import choose_hold_out
from ecf_core.fitting import Training
from ecf_core.training import ranks
from ecf_core.training.devices import choose_device, device_notices
from ecf_core.training.early_stopping import Schedule
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK
from tests.training.pretend_gpu import pretend_cuda

ON_CPU = ("popularity", "item-knn", "ease", "als")
ON_GPU = QUICK.changed(device="cuda", epochs=1)


def test_a_joint_step_never_waits_and_the_gpu_takes_the_cpus_steps(dated):
    waits = []
    with pretend_cuda() as gpu:
        forest = fit_forest(dated, ON_GPU, lambda step: waits.append(gpu.waits.total()))
    assert gpu.launches["_fused_adam_"] and len(waits) == 10
    assert waits[0] == waits[-2] == waits[-1] - 1  # the epoch's loss is read after its last step
    on_cpu = fit_forest(dated, ON_GPU.changed(device="cpu"))
    np.testing.assert_allclose(forest.item_weights.toarray(), on_cpu.item_weights.toarray(), atol=1e-3)


def test_an_update_is_fitted_and_exported_on_the_gpu(dated, run, tmp_path):
    with pretend_cuda():
        training = Training(dated, ON_GPU, earlier=run.model)
        training.finish(training.fit()).save(tmp_path / "run")
    later = ecf.load(tmp_path / "run")
    assert later.manifest.device == "cuda"
    expected = later.forest.user_weights(later.data.histories)
    np.testing.assert_allclose(later.model.all_user_weights.toarray(), expected, atol=1e-4)


@pytest.mark.parametrize("backbone", ["mf", "lightgcn"])
def test_the_paper_recipe_trains_on_the_gpu(planted, backbone):
    paper = ON_GPU.changed(recipe="paper", backbone=backbone, trees=1, clusters=8, top_m=2, epochs=1)
    with pretend_cuda() as gpu:
        trained = ecf.train(planted, paper)
    assert gpu.launches and trained.manifest.device == "cuda"
    assert trained.manifest.metrics["ecf"]["ndcg@20"] > 0


@pytest.mark.parametrize("name", [name for name in baselines.TITLES if name not in ON_CPU])
def test_each_baseline_trains_on_the_gpu(planted, name, monkeypatch):
    monkeypatch.setattr(Schedule.__new__, "__defaults__", (1, 1))  # one epoch
    held, model = choose_hold_out(planted, "random", 0.1), baselines.baseline(name)
    with pretend_cuda() as gpu:
        data = TrainingData(held.train.likes, held.test, planted.item_tags, device=torch.device("cuda"))
        scores = model.fit(data, **model.starting_values).scores(np.arange(5))
    assert gpu.launches and scores.shape == (5, len(planted.items)) and np.isfinite(scores).all()


def test_auto_passes_over_a_gpu_that_has_no_kernels_and_says_so(monkeypatch):
    def fail(*args, **options):
        raise RuntimeError("CUDA error: no kernel image is available for execution on the device\nMore.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", fail)
    assert choose_device("auto").type == "cpu"
    assert "no kernel image" in device_notices("auto")[0] and not device_notices("cpu")
    with pytest.raises(ecf.EcfError, match="no kernel image"):
        choose_device("cuda")


def test_more_ranks_than_gpus_are_refused(monkeypatch):
    monkeypatch.setenv("LOCAL_WORLD_SIZE", "4")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with pytest.raises(ecf.EcfError, match=r"4 processes .* there are 2"), ranks.joined(torch.device("cuda")):
        pass
