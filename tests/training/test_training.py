import tracemalloc

import numpy as np
import pandas as pd
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import ecf_core as ecf
from ecf_core.training.fit import fit_forest
from ecf_core.training.joint.network import STEP_SIZES, JointNetwork
from tests.made_up import QUICK, STYLES, dataset, planted_tables

TABLES = ("clusters.parquet", "user_clusters.parquet", "item_clusters.parquet")


def test_it_finds_planted_tastes_and_beats_popularity(run):
    ours, popular = (run.manifest.metrics[model]["ndcg@10"] for model in ("ecf", "popularity"))
    assert ours > 2.5 * popular
    assert {tags[0] for tags in run.clusters()["tags"]} >= set(STYLES)
    assert all(item.startswith("jazz") for item in run.recommend(history=["jazz-1", "jazz-2"], k=5)["item"])


def test_the_same_seed_and_rows_in_any_order_give_identical_tables(tmp_path):
    likes, items = planted_tables()
    shuffled = likes.sample(frac=1, random_state=1), items[::-1]
    for name, tables, seed in (("a", (likes, items), 0), ("b", shuffled, 0), ("c", (likes, items), 1)):
        ecf.train(ecf.read_dataset(*tables), QUICK.changed(seed=seed)).save(tmp_path / name)
    a, b, c = ([(tmp_path / name / table).read_bytes() for table in TABLES] for name in "abc")
    assert a == b
    assert a[1] != c[1]


def test_training_leaves_the_callers_random_state_alone(planted):
    before = torch.get_rng_state()
    ecf.train(planted, QUICK.changed(epochs=1))
    assert torch.equal(before, torch.get_rng_state())


def test_weights_are_sparse_and_never_negative(run):
    items, users = run.forest.item_weights.toarray(), run.model.all_user_weights.toarray()
    for weights, most in ((items, QUICK.top_m), (users, QUICK.top_n)):
        assert weights.min() == 0
        assert (weights.reshape(len(weights), QUICK.trees, -1) > 0).sum(-1).max() <= most


def test_progress_counts_every_step_and_gives_the_curve(planted):
    reports = []
    trained = ecf.train(planted, QUICK.changed(dimensions=2), reports.append)
    assert {report.stage for report in reports if report.total} == {"Training for the test", "Training"}
    steps = [report for report in reports if report.stage == "Training"]
    assert [step.done for step in steps] == list(range(1, steps[0].total + 1))
    assert trained.manifest.curve == [step.loss for step in steps if step.loss is not None]
    assert len(trained.manifest.curve) == QUICK.epochs
    assert trained.manifest.curve[-1] < trained.manifest.curve[0]


def test_no_array_has_a_cell_for_every_user_and_item():
    class Largest(TorchDispatchMode):
        cells = 0

        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            if isinstance(result, torch.Tensor) and result.layout == torch.strided:
                self.cells = max(self.cells, result.untyped_storage().nbytes() // result.element_size())
            return result

    n_users, n_items, random = 30_000, 15_000, np.random.default_rng(0)
    likes = pd.DataFrame(
        {"user": np.arange(n_users).repeat(3), "item": random.integers(n_items, size=3 * n_users)}
    )
    data = ecf.read_dataset(
        likes, pd.DataFrame({"item": range(n_items), "tags": random.choice(STYLES, n_items)})
    )
    tracemalloc.start()
    with Largest() as largest:
        trained = ecf.train(data, QUICK.changed(epochs=1, test_share=0.03))
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert trained.manifest.metrics
    assert 0 < largest.cells < n_users * n_items / 100
    assert peak_bytes < n_users * n_items / 2


def test_sizes_shrink_to_five_items_with_a_notice():
    trained = ecf.train(
        dataset({"u1": "a b", "u2": "b c d", "u3": "e a"}), ecf.Settings(epochs=2, clusters=64)
    )
    assert trained.forest.n_clusters == 9 * 5
    assert "clusters=64, so it was trained with 5" in trained.manifest.notices[0]


@pytest.mark.parametrize("histories", [{"u1": "a"}, {"u1": "a b", "u2": "a b"}])
@pytest.mark.parametrize("trees", [1, 2])
def test_the_smallest_data_trains_saves_and_serves(histories, trees, tmp_path):
    ecf.train(dataset(histories), ecf.Settings(epochs=2, trees=trees)).save(tmp_path / "run")
    assert ecf.load(tmp_path / "run").recommend("u1").empty


def test_a_user_with_every_item_gets_an_empty_list_and_the_others_whole_ones():
    trained = ecf.train(dataset({"all": "a b c", "u1": "a b", "u2": "c"}), QUICK)
    lists = trained.recommend_all(k=3).groupby("user")["item"].agg(set).to_dict()
    assert lists == {"u1": {"c"}, "u2": {"a", "b"}}


def test_a_tag_on_every_item_is_in_no_label():
    likes, items = planted_tables()
    items["tags"] = "music|" + items["item"].str.startswith("jazz").map({True: "jazz", False: "other"})
    labels = ecf.train(ecf.read_dataset(likes, items), QUICK).forest.labels
    assert {tag for label in labels for tag in label} == {"jazz", "other"}


def test_forty_thousand_free_text_tags_do_not_drown_the_real_ones():
    likes, items = planted_tables()
    items["tags"] += ["".join(f"|note {row} {n}" for n in range(340)) for row in range(len(items))]
    data = ecf.read_dataset(likes, items)
    assert len(data.tags) > 40_000
    assert {label[0] for label in fit_forest(data, QUICK).labels if label} & set(STYLES) == set(STYLES)


def test_items_with_no_tags_title_or_row_are_still_recommended():
    likes, items = planted_tables()
    items.loc[0, "tags"], items.loc[1, "title"] = "", ""
    trained = ecf.train(ecf.read_dataset(likes, items.drop(index=2)), QUICK)
    listed = trained.recommend(history=["jazz-5", "jazz-6"], k=30).query("score > 0")
    assert {"jazz-0", "jazz-1", "jazz-2"} <= set(listed["item"])


def test_training_that_diverges_stops_with_advice(planted, monkeypatch):
    monkeypatch.setitem(STEP_SIZES, "offsets", 1000)
    steps = []
    with pytest.raises(ecf.EcfError, match=r"diverged. Try a `learning_rate` below 0.5"):
        ecf.train(planted, QUICK.changed(learning_rate=0.5), steps.append)
    assert 0 < max(step.done for step in steps) < steps[-1].total


def test_running_out_of_gpu_memory_gives_advice(planted, monkeypatch):
    def exhaust(*args):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(JointNetwork, "forward", exhaust)
    with pytest.raises(ecf.EcfError, match="fewer trees or clusters, or device cpu"):
        ecf.train(planted, QUICK)


def test_a_failed_allocation_in_torch_is_a_memory_error(planted, monkeypatch):
    monkeypatch.setattr(JointNetwork, "forward", lambda *args: torch.empty(2**58))
    with pytest.raises(MemoryError):
        ecf.train(planted, QUICK)


def test_an_absent_gpu_is_named(planted, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(ecf.EcfError, match="No CUDA GPU"):
        ecf.train(planted, QUICK.changed(device="cuda"))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"tree": 3}, "Did you mean 'trees'"),
        ({"trees": 0}, "`trees` should be greater"),
        ({"recipe": "paper", "trees": 64, "clusters": 1024}, "at most 8,192"),
        ({"recipe": "paper", "noise": 1}, "paper recipe does not use `noise`"),
        ({"patience": 3}, "joint recipe does not use `patience`"),
        ({"noise": "nan"}, "`noise` should be a finite"),
    ],
)
def test_bad_settings_are_refused(values, message):
    with pytest.raises(ecf.EcfError, match=message):
        ecf.Settings(**values)
