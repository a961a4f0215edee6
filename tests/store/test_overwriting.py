"""Replacing, renaming and deleting runs loses nothing but what was asked."""

import errno
import os
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.jobs import training, worker
from ecf_core.jobs.data_source import DataSource
from ecf_core.jobs.runner import Job
from ecf_core.jobs.training import Train
from ecf_core.jobs.uploads import keep_upload
from ecf_core.progress import Progress, silent
from ecf_core.store import atomic
from ecf_core.store.artifacts import find_run, free_name, saved_runs
from ecf_core.store.file_names import RUN_FILES
from tests.made_up import QUICK, planted_tables

RETRAIN = Train(source=DataSource(run="records"), settings=QUICK.changed(epochs=1))


def unsaved(run):
    return replace(run, model=replace(run.model))


@pytest.fixture(scope="module")
def next_week():
    likes, items = planted_tables(users=270)
    return ecf.train(ecf.read_dataset(likes, items, name="records"), QUICK.changed(seed=1))


def test_names_pass_to_the_clusters_that_persist_and_the_others_are_listed(saved, next_week):
    saved.rename_clusters({cluster: f"Name {cluster}" for cluster in saved.clusters()["cluster"]})
    unsaved(next_week).save(saved.folder, overwrite=True)
    later = ecf.load(saved.folder)
    assert len(later.model.given_names) >= 6
    for cluster, name in later.model.given_names.items():
        assert later.members(cluster)["item"][0] in saved.members(int(name.split()[1]))["item"].tolist()
    for name in set(saved.model.given_names.values()) - set(later.model.given_names.values()):
        assert repr(name) in later.manifest.notices[-1]


def test_saving_from_an_older_handle_keeps_the_newer_names(saved, next_week, artifacts):
    saved.rename_clusters({0: "Old", 1: "Cleared"})
    older = [ecf.load(saved.folder) for _ in range(3)]
    saved.rename_clusters({0: "New", 1: ""})
    older[0].save(saved.folder, overwrite=True)
    older[1].save(artifacts / "copy")
    assert [ecf.load(artifacts / name).model.given_names for name in ("records", "copy")] == [{0: "New"}] * 2

    twin = ecf.train(saved.data, QUICK)
    twin.save(saved.folder, overwrite=True)
    twin.rename_cluster(0, "Newest")
    older[2].save(saved.folder, overwrite=True)
    assert ecf.load(saved.folder).names[0] == "Newest"


@pytest.mark.parametrize("manifest_damaged", [False, True])
def test_overwriting_and_deleting_remove_only_the_runs_own_files(saved, run, manifest_damaged):
    saved.rename_cluster(0, "Mine")
    saved.suggest_tags()
    assert {file.name for file in saved.folder.iterdir()} <= set(RUN_FILES)
    (saved.folder / ".git").mkdir()
    own = [saved.folder / ".git" / "HEAD", saved.folder / "notes.txt"]
    for path in own:
        path.write_text("mine")
    if manifest_damaged:
        (saved.folder / "manifest.json").write_text("{")
    unsaved(run).save(saved.folder, overwrite=True)
    later = ecf.load(saved.folder)
    assert "Mine" in (later.manifest.notices[-1] if manifest_damaged else later.names[0])
    assert main(["delete", "records", "--yes"]) == 0
    assert [path.read_text() for path in own] == ["mine"] * 2 and len(list(saved.folder.iterdir())) == 2


def test_a_reader_gets_the_old_run_or_the_new_one(saved, run, next_week):
    lists, stop = [each.recommend("u1") for each in (run, next_week)], threading.Event()

    def overwrite():
        while not stop.is_set():
            for each in (next_week, run):
                unsaved(each).save(saved.folder, overwrite=True)

    writer = threading.Thread(target=overwrite)
    writer.start()
    try:
        for _ in range(20):
            opened = ecf.load(find_run(None))
            assert any(opened.recommend("u1").equals(each) for each in lists)
            assert opened.model.all_user_weights.shape[0] == len(opened.data.users)
    finally:
        stop.set()
        writer.join()


def test_a_damaged_run_is_refused_by_name_only_if_it_is_the_newest(saved, artifacts, capsys):
    RETRAIN.perform(silent)
    ask, manifests = (
        ["recommend", "--user", "u1"],
        [artifacts / n / "manifest.json" for n in saved_runs().runs],
    )
    for manifest, status in zip(manifests, (1, 0), strict=True):
        whole = manifest.read_bytes()
        manifest.write_text("{")
        assert main(ask) == status
        manifest.write_bytes(whole)
    assert "'records-2' is damaged" in capsys.readouterr().err


@pytest.mark.parametrize("name", [None, "shop"])
def test_a_training_whose_name_is_taken_meanwhile_is_numbered(saved, run, artifacts, name):
    def rival(progress):
        if progress.stage == "Saving":
            unsaved(run).save(artifacts / (name or "records-2"))

    assert RETRAIN.model_copy(update={"name": name}).perform(rival) == ("shop-2" if name else "records-3")


def refuse(*_, **__):
    raise OSError(errno.EROFS, os.strerror(errno.EROFS))


def test_a_read_only_folder_answers_questions_and_refuses_edits_and_training_at_once(saved, monkeypatch):
    for owner, name in ((atomic.FileLock, "acquire"), (atomic.tempfile, "TemporaryFile"), (Path, "replace")):
        monkeypatch.setattr(owner, name, refuse)
    opened, stages = ecf.load(find_run(None)), []
    assert (
        len(opened.recommend("u1")) and len(opened.audience(cluster=0)) and len(opened.suggest_tags().table)
    )
    for edit in (lambda: opened.rename_cluster(0, "Mine"), lambda: RETRAIN.perform(stages.append)):
        with pytest.raises(ecf.EcfError, match=r"Read-only file system.* Get write access"):
            edit()
    assert not stages and opened.names[0] != "Mine"


def test_a_replace_that_windows_refuses_for_a_moment_is_tried_again(saved, monkeypatch):
    refusals, real = [PermissionError()] * 2, Path.replace

    def busy(*paths):
        if refusals:
            raise refusals.pop()
        return real(*paths)

    monkeypatch.setattr(Path, "replace", busy)
    saved.rename_cluster(0, "Mine")
    assert ecf.load(saved.folder).names[0] == "Mine"


def test_a_failed_progress_write_does_not_end_the_job(monkeypatch):
    monkeypatch.setattr(Path, "replace", refuse)
    reporter = worker.Reporter(Job(task=RETRAIN, pid=0, process_began=0))
    reporter(Progress("Training", 1, 2))
    assert reporter.job.done == 1


def test_an_upload_goes_once_its_run_holds_it_and_other_files_stay(tmp_path):
    likes, items = planted_tables(users=40)
    upload = keep_upload("likes.csv", likes.to_csv(index=False).encode())
    items.to_csv(tmp_path / "items.csv", index=False)
    source = DataSource(interactions=upload, items=tmp_path / "items.csv")
    assert training.Train(source=source, settings=RETRAIN.settings).perform(silent) == "likes"
    assert not upload.exists() and source.items.exists()


def test_a_data_set_named_after_a_windows_device_gets_another_run_name():
    assert [free_name(name) for name in ("CON", "nul.csv", "my shop/2")] == [
        "CON-run",
        "nul-run",
        "my-shop-2",
    ]


def test_runs_show_their_parent_under_its_new_name_and_deleting_asks_first(saved, capsys):
    saved.rename_cluster(0, "Late night")
    assert main(["train", "--from-run", str(saved.folder), "--set", "epochs=2"]) == 0
    assert main(["rename", "records", "first"]) == 0
    newest = saved_runs().table().iloc[0]
    assert newest[["run", "parent"]].tolist() == ["records-2", "first"]
    assert newest["differs"] == "device=auto, epochs=2"
    assert main(["rename", "first", "records-2"]) == 1

    capsys.readouterr()
    assert main(["delete", "first"]) == 1 and "'Late night'" in capsys.readouterr().err
    assert main(["delete", str(saved.folder.parent / "first"), "--yes"]) == 1
    assert main(["delete", "first", "--yes"]) == 0
    assert list(saved_runs().runs) == ["records-2"] and not saved.folder.with_name("first").exists()


def test_hidden_tags_last_through_overwriting_with_a_new_export(tmp_path, artifacts):
    for table, name in zip(planted_tables(users=40), ("likes.csv", "items.csv"), strict=True):
        table.to_csv(tmp_path / name, index=False)
    (tmp_path / "edits.csv").write_text("tag,becomes\ncalm,\n")
    for options in ({"tag_edits": str(tmp_path / "edits.csv")}, {}):
        source = DataSource(
            interactions=tmp_path / "likes.csv", items=tmp_path / "items.csv", options=options
        )
        Train(source=source, settings=RETRAIN.settings, name="shop", overwrite=True).perform(silent)
    labels = ecf.load(artifacts / "shop").data.label_tags.names
    assert "loud" in labels and "calm" not in labels
