"""Comparisons and sweeps from start to finish."""

import io
import shlex
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import psutil
import pytest
import torch

import ecf_core as ecf
from ecf_core.baselines import ease
from ecf_core.cli import main
from ecf_core.experiments import experiment, tables
from ecf_core.experiments.execute import execute
from ecf_core.experiments.experiment import Experiment
from ecf_core.experiments.plan import READY_SWEEPS, plan_comparison, plan_sweep
from ecf_core.experiments.study import own_folder, own_path, read_study, shipped_folder, study_files
from tests.made_up import QUICK, dataset, planted_tables

SMALL = {"trees": 2, "clusters": 6, "top_m": 2, "top_n": 3, "dimensions": 8, "epochs": 3}
SMALL_FLAGS = " ".join(f"--set {key}={value}" for key, value in SMALL.items())


def compare(data, models, seeds=1, on_progress=lambda progress: None, **changes):
    return execute(plan_comparison("records", models, seeds, changes), data, "cpu", on_progress)


@pytest.fixture
def command(tmp_path, capsys):
    """Runs `ecf WORDS`, in which FILES stands for the planted data. Gives the status, stdout and stderr."""
    for table, name in zip(planted_tables(users=120), ("likes.csv", "my items.csv"), strict=True):
        table.to_csv(tmp_path / name, index=False)
    files = shlex.join(
        ["--interactions", str(tmp_path / "likes.csv"), "--items", str(tmp_path / "my items.csv")]
    )
    return lambda words: (main(shlex.split(words.replace("FILES", files))), *capsys.readouterr())


def test_compare_prints_every_model_and_its_stored_command_resumes(command):
    status, out, _ = command(
        f"compare FILES --k-core 2 --models joint,popularity,ease {SMALL_FLAGS} --format csv"
    )
    table = pd.read_csv(io.StringIO(out))
    assert status == 0
    assert table["ndcg@20"].idxmin() == 1
    assert table["coverage"].notna().tolist() == [True, False, False]
    [plan] = read_study(study_files()[0]).plans
    _, again, log = command(plan.command.removeprefix("ecf ") + " --format csv")
    assert again == out
    assert "seed 0" not in log


def test_sweep_measures_each_combination_on_the_split_of_a_comparison(command):
    command("compare FILES --models popularity")
    status, out, _ = command(
        f"sweep FILES --recipe paper --grid top_m=1,3 --grid trees=1,2 {SMALL_FLAGS} --format csv"
    )
    table = pd.read_csv(io.StringIO(out))
    assert status == 0
    assert table[["top_m", "trees"]].to_numpy().tolist() == [[1, 1], [1, 2], [3, 1], [3, 2]]
    assert (table["paths"] <= table["top_m"] * table["trees"]).all()
    assert table["cluster_size"][2] > table["cluster_size"][0]
    [path] = own_folder().glob("*.json")
    assert list(tables.compared(read_study(path))) == ["Popularity"]


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("compare FILES --models esae", "Did you mean 'ease'"),
        ("compare FILES --models ,", "at least one model"),
        ("compare FILES --seeds 0", "1 to 20 seeds"),
        ("compare FILES --set seed=3", "--seeds"),
        ("compare FILES --set cf_weight=1", "cf_weight cannot be used"),
        ("compare FILES --set test_share=0", "above 0"),
        ("compare FILES --set split=time", "needs timestamps"),
        ("compare FILES --device tpu", "device should be"),
        ("compare", "one source of data"),
        ("sweep FILES", "--grid"),
        ("sweep FILES --grid top_m=", "combinations"),
        ("sweep FILES --grid top_m=0,1", "top_m should be"),
        ("sweep FILES --grid topm=1", "Did you mean 'top_m'"),
        ("sweep FILES --grid split=time", "split cannot be used"),
        ("sweep FILES --ready everything", "Choose from m-n"),
        ("sweep FILES --ready trees --recipe mine", "recipe should be"),
    ],
)
def test_a_mistake_gets_one_line_of_advice_and_stores_nothing(command, words, advice):
    status, out, log = command(words)
    assert (status, out) == (1, "")
    assert advice in log.splitlines()[-1]
    assert not own_folder().exists()


def test_an_interrupted_job_keeps_its_results_and_resumes(planted):
    def interrupt(progress):
        if "3 of 3" in progress.stage:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compare(planted, ["popularity", "ease", "item-knn"], on_progress=interrupt)
    stopped = read_study(study_files()[0])
    assert tables.plan_table(stopped, stopped.plans[0])["note"].tolist() == ["", "", "Not run."]
    reports = []
    resumed = compare(planted, ["popularity", "ease", "item-knn"], on_progress=reports.append)
    assert resumed.results[:2] == stopped.results
    assert all(report.stage.startswith("Item kNN") for report in reports[1:])
    assert len(resumed.plans) == 1


def test_a_baseline_too_large_for_memory_is_skipped_and_tried_again_later(planted, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
        study = compare(planted, ["ease", "popularity"])
    table = tables.summary(study, tables.compared(study))
    assert table["seeds"].tolist() == [0, 1]
    assert table["note"][0].startswith("Skipped. It needs about")
    assert [result.skipped for result in compare(planted, ["ease"]).results] == ["", ""]


def test_tuning_takes_the_best_trial_and_intervals_are_paired(planted):
    study = compare(planted, ["als", "item-knn", "popularity"], seeds=2)
    tuning, candidates = study.tunings["als"], tables.compared(study)
    assert tuning.chosen == max(tuning.trials, key=lambda trial: trial.validation_ndcg).values
    intervals = tables.intervals(study, candidates, "ndcg@20", candidates["ALS"]).set_index("model")
    means = tables.summary(study, candidates).set_index("model")
    assert means["seeds"].tolist() == [2, 2, 2]
    assert intervals["value"].to_dict() == pytest.approx(means["ndcg@20"].to_dict(), abs=1e-4)
    assert intervals.loc["ALS", ["difference", "difference_margin"]].tolist() == [0, 0]
    assert intervals.loc["Item kNN", "difference_margin"] < intervals.loc["Item kNN", "margin"]
    assert intervals.loc["Popularity", "difference"] < -intervals.loc["Popularity", "difference_margin"]


def test_other_data_or_another_split_is_another_study_and_none_holds_an_id(planted):
    fewer = ecf.read_dataset(*planted_tables(users=60), name=planted.name)
    studies = [
        compare(planted, ["ease"]),
        compare(planted, ["ease"], test_share=0.2),
        compare(fewer, ["ease"]),
    ]
    assert len({own_path(study) for study in studies}) == 3
    stored = own_path(studies[0]).read_text()
    assert not any(text in stored for text in ("jazz", "Record 1", '"u1'))


def test_at_random_the_three_parts_share_out_the_likes(planted):
    split = Experiment(planted, plan_comparison("", ["ease"], 1, {}), "cpu")
    parts = [split.train.likes, split.validation.test, split.test.test]
    assert (sum(parts) != planted.likes).nnz == 0
    assert [part.nnz / planted.likes.nnz for part in parts] == pytest.approx([0.8, 0.1, 0.1], abs=0.01)


def test_with_dates_a_comparison_repeats_the_runs_own_test_and_gives_baselines_recency():
    # Each user moves from one style to another, so only the latest likes tell what comes next.
    likes, items = planted_tables()
    share = (likes.groupby("user").cumcount() + 1) / likes.groupby("user")["item"].transform("size")
    data = ecf.read_dataset(likes.assign(timestamp=1.7e9 + (share * 100).round() * 86_400), items)
    reports = []
    table = ecf.compare(data, ["joint", "popularity", "ease", "mf"], QUICK, on_progress=reports.append)
    own = ecf.train(data, QUICK).manifest
    study = read_study(study_files()[0])
    assert study.split == own.test
    assert table["ndcg@10"][0] == pytest.approx(own.metrics["ecf"]["ndcg@10"], abs=1e-4)
    assert study.tunings["ease"].chosen["recency"] > 0
    assert table["ndcg@10"][2] > 1.2 * table["ndcg@10"][3]
    bar = [report.done / report.total for report in reports[1:]]
    assert bar == sorted(bar) and bar[0] > 0 and bar[-1] < 1 and max(np.diff(bar)) < 0.25


def test_a_sweep_from_python_gives_what_an_automatic_setting_came_to(planted):
    table = ecf.sweep(planted, {"clusters": [5, "auto"]}, QUICK)
    used = ecf.train(planted, QUICK.changed(clusters=None)).manifest.used_settings
    assert table[["clusters", "automatic"]].to_numpy().tolist() == [[5, ""], [used["clusters"], "clusters"]]
    with pytest.raises(ecf.EcfError, match="read_dataset"):
        ecf.compare("ratings.csv")


def test_without_tags_only_what_needs_them_is_left_out():
    likes = planted_tables(users=60)[0]
    table = ecf.compare(
        ecf.read_dataset(likes.assign(item=likes["item"].factorize()[0])), ["joint", "efm"], QUICK
    )
    assert table["top3_share"][0] > 0 and "coverage" not in table
    assert table["note"][1].startswith("Skipped. It needs tags")


def test_a_runs_data_is_measured_with_the_runs_settings(command, saved):
    assert command("compare --from-run records --models joint")[0] == 0
    [result] = read_study(study_files()[0]).results
    assert QUICK.changed(**result.candidate.settings) == QUICK


def test_results_of_another_version_or_device_are_kept_but_never_reused(planted, monkeypatch):
    studies = [compare(planted, ["popularity", "ease"])]
    monkeypatch.setattr(experiment, "code_version", lambda: "9.0")
    studies.append(compare(planted, ["popularity"]))
    monkeypatch.setattr(experiment, "choose_device", lambda wanted: torch.device("cuda"))
    studies.append(compare(planted, ["popularity"]))
    stored = [read_study(own_path(study)) for study in studies]
    assert [[result.device for result in study.results] for study in stored] == [
        ["cpu"] * 2,
        ["cpu"],
        ["cuda"],
    ]
    assert not stored[1].tunings.get("ease")


def test_a_model_out_of_gpu_memory_is_skipped_and_the_rest_go_on(planted, monkeypatch):
    def overflow(*_):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(ease, "item_weights", overflow)
    table = ecf.compare(planted, ["ease", "popularity"])
    assert table["seeds"].tolist() == [0, 1]
    assert "GPU memory" in table["note"][0] and "trees" not in table["note"][0]


def test_a_released_file_opens_whole_and_is_left_alone(planted):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/release-0.1.0/artifacts/.comparisons", own_folder())
    [path] = own_folder().glob("*.json")
    text = path.read_text()
    compare(planted, ["popularity"])
    assert path.read_text() == text
    study = read_study(path)
    assert study.model_dump_json(exclude_defaults=True) == text.replace("\n", "")
    assert all(tables.plan_table(study, plan)["ndcg@20"].gt(0).all() for plan in study.plans)


def test_too_few_likes_are_refused():
    with pytest.raises(ecf.EcfError, match="too few likes"):
        compare(dataset({"ann": "a", "bob": "b"}), ["ease"])


def test_a_damaged_file_is_named_and_left_alone(planted):
    path = own_path(compare(planted, ["popularity"]))
    path.write_text("{")
    with pytest.raises(ecf.EcfError, match="Delete that file"):
        compare(planted, ["popularity"])
    assert path.read_text() == "{"


def test_every_ready_sweep_includes_its_recipes_defaults():
    for recipe, sweeps in READY_SWEEPS.items():
        [usual] = plan_comparison("", [recipe], 1, {}).candidates.values()
        for grid in sweeps.values():
            assert usual in plan_sweep("", recipe, grid, 1, {}).candidates.values()


def test_the_shipped_results_are_found_whatever_the_artifacts_folder():
    assert {path.parent for path in study_files()} == {shipped_folder()}
    for study in map(read_study, study_files()):
        assert study.results
        assert all(study.dataset in plan.command and "/" not in plan.command for plan in study.plans)
