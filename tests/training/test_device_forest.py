from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import ecf_core as ecf
from ecf_core.evaluation.protocol import choose_hold_out
from ecf_core.fitting import Training, Trial
from ecf_core.training import device_forest
from ecf_core.training.device_forest import DeviceForest
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK
from tests.training.networks import needs_gpu


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=needs_gpu)])
def on_device(request, monkeypatch):
    monkeypatch.setattr(device_forest, "CELLS_AT_ONCE", 1000)
    return lambda forest: DeviceForest.of(forest, torch.device(request.param))


@pytest.mark.parametrize("rule", ["mean_relu", "sum_sigmoid"])
def test_measuring_and_export_give_the_same_run_on_a_device(dated, on_device, rule, tmp_path):
    held = choose_hold_out(dated, "auto", 0.2)
    forest = replace(fit_forest(held.train, QUICK.changed(epochs=1)), user_rule=rule)
    for name, each in {"plain": forest, "device": on_device(forest)}.items():
        Training(dated, QUICK, trial=Trial(held, each)).finish(each).save(tmp_path / name)

    for table in ("user_clusters", "clusters", "user_metrics"):
        plain, device = (
            pd.read_parquet(tmp_path / name / f"{table}.parquet") for name in ("plain", "device")
        )
        pd.testing.assert_frame_equal(device, plain, atol=1e-6)
    assert ecf.load(tmp_path / "device").audience(cluster=0)["user"].tolist() == (
        ecf.load(tmp_path / "plain").audience(cluster=0)["user"].tolist()
    )


def test_lists_on_a_device_fall_back_on_popularity_and_stop_at_the_catalogue(tiny, on_device):
    histories = tiny.data.likes.copy()
    histories.data[histories.indptr[-2] :] = 0  # the last user has no likes left
    histories.eliminate_zeros()
    lists = on_device(tiny.forest).top_lists(histories, histories, tiny.fallback_keys, 20)
    assert lists.shape == (4, 5)
    assert tiny.item_ids[lists[0, :3]].tolist() == ["d", "c", "e"]
    np.testing.assert_array_equal(lists[-1], np.argsort(-tiny.data.popularity, kind="stable"))
