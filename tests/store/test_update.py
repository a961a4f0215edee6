"""A run and a week's new data."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.jobs.runner import start_job
from ecf_core.jobs.training import Update
from ecf_core.store.artifacts import saved_runs
from tests.made_up import QUICK, planted_tables
from tests.store.test_faults import wait_for

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
LIKES, ITEMS = planted_tables()
DAYS = np.random.default_rng(0).integers(70, size=len(LIKES))
LIKES = LIKES.assign(date=pd.Timestamp("2024-01-01") + pd.to_timedelta(DAYS, "D"))
JAZZ_FANS = LIKES.loc[LIKES["item"].str.startswith("jazz"), "user"].unique()
NEWS = pd.DataFrame({"user": [*JAZZ_FANS[:30], "newcomer"], "item": "jazz-new", "date": LIKES["date"].max()})
PAST, WEEK = LIKES[DAYS < 63], pd.concat([LIKES[DAYS >= 63], NEWS])


@pytest.fixture(scope="module")
def first():
    run = ecf.train(ecf.read_dataset(PAST, ITEMS, name="shop"), QUICK)
    run.rename_cluster(run.clusters()["cluster"][0], "Mine")
    return run


@pytest.fixture(scope="module")
def second(first):
    return ecf.update(first, WEEK)


def test_clusters_keep_their_numbers_names_and_places(first, second):
    before, after = (run.clusters().set_index("cluster") for run in (first, second))
    kept = second.changes().query("change == 'kept'")["cluster"]
    assert len(kept) >= 0.75 * len(before)  # by chance, one in six has even the same style
    pd.testing.assert_frame_equal(before.loc[kept, ["x", "y"]], after.loc[kept, ["x", "y"]])
    assert second.given_names == first.given_names


def test_new_users_and_items_join(second):
    assert "jazz-new" in second.recommend(JAZZ_FANS[-1])["item"].tolist()
    assert second.recommend("newcomer")["item"][0].startswith("jazz")


def test_the_whole_export_again_gives_the_same_run_as_the_new_rows(first, second):
    again = ecf.update(first, pd.concat([PAST, WEEK]))
    assert again.data.fingerprint == second.data.fingerprint
    pd.testing.assert_frame_equal(again.recommend_all(reasons=False), second.recommend_all(reasons=False))


def test_accuracy_is_that_of_the_old_lists_on_the_new_rows(first, second):
    served = first.recommend_all(reasons=False)
    returning = WEEK[WEEK["user"].isin(PAST["user"])]
    hit_rate = served.merge(returning)["user"].nunique() / returning["user"].nunique()
    assert second.manifest.metrics["ecf"]["hit_rate@10"] == pytest.approx(hit_rate)


def holds_text(folder, text):
    tables = (pd.read_parquet(file).to_json() for file in folder.glob("*.parquet"))
    others = (file.read_bytes().decode("latin-1") for file in folder.iterdir() if file.suffix != ".parquet")
    return any(text in content for content in (*tables, *others))


def test_forgotten_users_and_items_are_in_no_file_of_the_new_run(artifacts, tmp_path):
    likes, items = (table.replace({"u7": "secret-user", "jazz-1": "secret-item"}) for table in (LIKES, ITEMS))
    items.loc[1, "title"] = "A secret-title"
    for name, table in (("past", likes[DAYS < 63]), ("all", likes), ("items", items)):
        table.to_csv(tmp_path / f"{name}.csv", index=False)
    ecf.train(ecf.read_dataset(tmp_path / "past.csv", tmp_path / "items.csv"), QUICK).save(artifacts / "shop")
    update = ["update", "--interactions", str(tmp_path / "all.csv"), "--name", "next"]
    assert main([*update, "--forget", "secret-usr"]) == 1
    assert main([*update, "--forget", "secret-user,secret-item"]) == 0
    assert holds_text(artifacts / "shop", "secret-") and not holds_text(artifacts / "next", "secret-")


def test_a_bad_file_changes_nothing(saved, tmp_path):
    (tmp_path / "week.csv").write_text("what,ever\n1,2\n")
    files = {file: file.read_bytes() for file in saved.folder.iterdir()}
    arguments = ["--interactions", str(tmp_path / "week.csv"), "--name", "records", "--overwrite"]
    assert main(["update", *arguments]) == main(["update"]) == 1
    assert {file: file.read_bytes() for file in saved.folder.iterdir()} == files


def test_a_released_run_is_updated_by_a_job_with_its_names_and_decisions(artifacts, tmp_path):
    shutil.copytree(RELEASE / "artifacts", artifacts)
    (tmp_path / "week.csv").write_text(
        "user,item,rating,date\nu1,opera-2,5,2024-12-01\nu2,soul-3,1,2024-12-01\n"
    )
    start_job(Update(run="given", interactions=tmp_path / "week.csv"))
    job = wait_for(lambda job: job.status != "running")
    assert (job.status, job.result) == ("done", "given-2")
    old, new = ecf.load(artifacts / "given"), ecf.load(artifacts / "given-2")
    assert new.names[0] == "Sunday morning" and len(new.changes())
    assert new.tag_decisions.table().equals(old.tag_decisions.table()) and len(new.tag_decisions.table()) == 2
    assert new.data.dislikes[new.data.user_number("u2"), new.data.item_number("soul-3")]
    assert saved_runs().latest_update("given") == "given-2"
