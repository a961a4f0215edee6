"""Decisions that version 0.1.0 stored, under a given and under a guessed name."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.log import FILE

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
RECORDS = [["folk-1", "metal", "rejected"], ["jazz-1", "soul", "accepted"]]
BOOKS = [["bsoul-2", "folk", "rejected"], ["bopera-1", "jazz", "accepted"]]


@pytest.fixture(autouse=True)
def stored(artifacts):
    shutil.copytree(RELEASE / "artifacts", artifacts)


def rows(data):
    return TagDecisions(data).table().to_numpy().tolist()


def files(shop, change=lambda items: items, **options):
    return ecf.read_dataset(
        RELEASE / shop / "ratings.csv", change(pd.read_csv(RELEASE / shop / "items.csv")), **options
    )


def test_each_run_keeps_its_own_decisions_and_their_order(artifacts):
    runs = {name: ecf.load(artifacts / name) for name in ("given", "paper", "guessed", "retrained")}
    assert [rows(run.data) for run in runs.values()] == [RECORDS, RECORDS, BOOKS, BOOKS]
    assert all(runs[name].missing_tags()["evidence"].str.len().min() for name in ("given", "paper"))
    assert all(run.tag_decisions.unapplied().empty for run in runs.values())
    assert [runs["given"].tag_decisions.undo() for _ in range(4)] == [1, 1, 2, 0]
    assert rows(runs["paper"].data) == [] and rows(runs["retrained"].data) == BOOKS


@pytest.mark.parametrize("runs_are_gone", [False, True])
def test_the_files_find_them_and_a_namesake_does_not(artifacts, runs_are_gone):
    for folder in artifacts.glob("[a-z]*/") if runs_are_gone else []:
        shutil.rmtree(folder)
    assert rows(files("records")) == [] and TagDecisions(files("records")).undo() == 0
    assert rows(files("records", name="record shop")) == RECORDS and rows(files("books")) == BOOKS


def test_they_do_not_land_on_an_id_that_a_later_export_reuses():
    later = files("records", lambda items: items.replace({"Record 1": "A kettle"}), name="record shop")
    assert rows(later) == RECORDS[:1]
    assert TagDecisions(later).unapplied()["title_then"].tolist() == ["Record 1"]


def test_a_tag_that_was_undone_before_the_upgrade_leaves_the_next_training(artifacts):
    with closing(sqlite3.connect(artifacts / FILE)) as database:
        database.executescript("DELETE FROM batches WHERE batch > 3; DELETE FROM decisions WHERE batch > 3")
    run = ecf.load(artifacts / "retrained")
    assert run.data.report.added_tags and not run.tag_decisions.for_training().report.added_tags


def test_a_run_outside_the_artifacts_folder_takes_its_decisions_along(artifacts, tmp_path, monkeypatch):
    shutil.move(artifacts / "guessed", tmp_path / "shop")
    assert rows(ecf.load(tmp_path / "shop").data) == BOOKS
    monkeypatch.setenv("ECF_ARTIFACTS", str(tmp_path / "other"))
    assert rows(ecf.load(tmp_path / "shop").data) == BOOKS
