import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ecf_core as ecf
from ecf_core.jobs.uploads import keep_upload
from ecf_core.store.artifacts import find_run, run_folder, saved_runs
from ecf_core.tags.decisions import TagDecisions
from tests.made_up import QUICK

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_the_three_tables_alone_reproduce_every_served_score(saved):
    users, items, clusters = (
        pd.read_parquet(saved.folder / f"{name}clusters.parquet") for name in ("user_", "item_", "")
    )
    paths = users.merge(items, on="cluster").eval("path = weight_x * weight_y")
    scores = paths.groupby(["user", "item"])["path"].sum()
    served = saved.recommend_all(k=120).set_index(["user", "item"])["score"]
    np.testing.assert_allclose(scores.reindex(served.index, fill_value=0), served, rtol=1e-5)
    assert set(items["cluster"]) <= set(clusters["cluster"])
    assert clusters["tags"].map(len).max() == 4


words = st.text(st.characters(exclude_categories=["C", "Z"]), min_size=1, max_size=5).map("x{}".format)


@settings(max_examples=10)
@given(st.lists(st.tuples(words, words, st.sampled_from([1, 5]), st.integers(0, 9)), min_size=1, max_size=12))
def test_saving_and_loading_change_nothing(tmp_path_factory, rows):
    likes = pd.DataFrame([*rows, ("u", "i", 5, 0)], columns=["user", "item", "rating", "timestamp"])
    items = pd.DataFrame(
        {"item": likes["item"], "title": likes["user"], "tags": likes["rating"], "note": "n"}
    )
    run = ecf.train(ecf.read_dataset(likes, items), QUICK.changed(epochs=1))
    run.rename_cluster(0, "Mine")
    run.save(tmp_path_factory.mktemp("run"))
    loaded = ecf.load(run.folder)
    assert (loaded.manifest, loaded.data.report) == (run.manifest, run.data.report)
    assert loaded.data.fingerprint == run.manifest.fingerprint
    for table in (lambda r: r.recommend_all(), lambda r: r.clusters(), lambda r: r.data.other_columns):
        pd.testing.assert_frame_equal(table(loaded), table(run))


def test_a_run_of_format_2_opens_with_the_same_answers(artifacts):
    """These fixtures are never made again: every later version must pass on them as they are."""
    shutil.copytree(FIXTURES / "format-2", artifacts)
    run = ecf.load(artifacts / "records")
    expected = pd.read_csv(artifacts / "expected.csv")
    served = run.recommend_all(k=3)
    assert served["item"].tolist() == expected["item"].tolist()
    np.testing.assert_allclose(served["score"], expected["score"], rtol=1e-5)
    assert run.names[0] == "Sunday morning"
    assert len(run.audience(tag="jazz")) == 10
    assert run.ready_suggestions() and len(run.missing_tags()) and len(run.metrics) and len(run.held_out)
    assert run.data.like_times is not None and run.data.dislikes.nnz and "year" in run.data.other_columns
    assert TagDecisions(run.data).table().to_numpy().tolist() == [["jazz-1", "soul", "accepted"]]
    assert ecf.train(run.data, run.settings).manifest.fingerprint == run.manifest.fingerprint


def test_loading_and_serving_import_no_torch(saved):
    saved.suggest_tags()
    program = (
        "import sys, ecf_core as ecf; run = ecf.load(sys.argv[1]); run.recommend('u1'); run.clusters();"
        "run.explain('u1', 'jazz-1'); run.playlists('u1'); run.look_alikes(['u1']); run.missing_tags();"
        "print(sorted({'torch', 'sklearn', 'clevercsv'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, saved.folder], text=True).strip() == "[]"


def test_a_run_is_overwritten_only_when_asked_and_other_folders_never(saved, run, tmp_path):
    with pytest.raises(ecf.EcfError, match="already exists"):
        replace(run).save(saved.folder)
    replace(run, model=replace(run.model, given_names={0: "New"})).save(saved.folder, overwrite=True)
    assert ecf.load(saved.folder).names[0] == "New"
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "manifest.json").write_text("{}")
    with pytest.raises(ecf.EcfError, match="not a run"):
        replace(run).save(tmp_path / "site", overwrite=True)
    assert (tmp_path / "site" / "manifest.json").exists()


@pytest.mark.parametrize("harm", ["cut", "delete"])
def test_harm_to_any_file_is_refused_by_name(saved, artifacts, harm):
    for file in sorted(saved.folder.iterdir()):
        copy = shutil.copytree(saved.folder, artifacts / f"without-{file.stem}")
        (copy / file.name).unlink()
        if harm == "cut":
            (copy / file.name).write_bytes(file.read_bytes()[:-9])
        with pytest.raises(ecf.EcfError, match=f"'without-{file.stem}' is damaged: {file.name}"):
            ecf.load(copy)
    assert len(ecf.load(find_run("records")).recommend("u1")) == 10


def test_a_newer_format_is_refused_while_the_others_open(saved, artifacts):
    future = shutil.copytree(saved.folder, artifacts / "future")
    (future / "manifest.json").write_text(json.dumps({"format_version": 99}))
    assert list(saved_runs().runs) == ["records"]
    with pytest.raises(ecf.EcfError, match="'future' has a newer format"):
        ecf.load(future)


@pytest.mark.parametrize(
    "name", ["..", "../out", "/abs", "a/b", "a\\b", ".hidden", "", "a.", "x" * 65, "a\n", "CON", "nul.txt"]
)
def test_a_run_name_cannot_leave_the_artifacts_folder(name):
    with pytest.raises(ecf.EcfError, match="cannot name a run"):
        run_folder(name)


@pytest.mark.parametrize(
    "name", ["../../out.csv", "/abs.csv", "..\\..\\out.csv", "..", "", "a\0b", "é" * 400]
)
def test_an_upload_name_cannot_leave_it_either(artifacts, name):
    path = keep_upload(name, b"x")
    assert path.resolve().parent.parent == artifacts.resolve() / ".uploads"
    assert path.read_bytes() == b"x"


def test_a_run_never_writes_into_the_later_run_that_replaced_it(saved):
    ecf.train(saved.data, QUICK.changed(seed=1, epochs=1)).save(saved.folder, overwrite=True)
    assert len(saved.missing_tags())
    with pytest.raises(ecf.EcfError, match="deleted or replaced"):
        saved.rename_cluster(0, "Mine")
    later = ecf.load(saved.folder)
    assert not later.ready_suggestions() and not later.model.given_names


def test_a_given_name_shows_everywhere_and_outlives_the_process(saved):
    item = saved.recommend("u1")["item"][0]
    cluster = saved.explain("u1", item).paths["cluster"][0]
    other_tab, automatic = ecf.load(saved.folder), saved.names[cluster]
    saved.rename_cluster(cluster, " Late  night ")
    other_tab.rename_cluster((cluster + 1) % 24, "Other")
    run = ecf.load(saved.folder)
    assert {"Late night", "Other"} <= set(run.names)
    assert run.explain("u1", item).paths["name"][0] == "Late night"
    assert "Late night" in run.recommend("u1")["reason"][0]
    assert "Late night" in run.audience(cluster=cluster)["reason"][0]
    assert run.clusters("late night")["cluster"].tolist() == [cluster]
    run.rename_cluster(cluster, "")
    assert ecf.load(saved.folder).names[cluster] == automatic


def test_stored_user_weights_are_those_of_the_histories(saved, run):
    assert (saved.model.all_user_weights != run.model.all_user_weights).nnz == 0
    assert pd.read_parquet(saved.folder / "user_clusters.parquet")["user"].dtype != "category"
