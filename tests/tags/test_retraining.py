"""Decisions and accepted tags on their way from one run to the next."""

import pytest

import ecf_core as ecf
from ecf_core.cli import main
from tests.made_up import QUICK, planted_tables

SETTINGS = [f"--set={key}={getattr(QUICK, key)}" for key in ("trees", "clusters", "dimensions", "epochs")]


@pytest.fixture
def says(capsys):
    def says(*arguments):
        assert main(list(arguments)) == 0
        return capsys.readouterr().err

    return says


def test_accepted_tags_last_through_retraining_until_they_are_undone(saved, artifacts, says):
    (first, first_tag), (second, second_tag) = saved.missing_tags()[["item", "tag"]][:2].to_numpy()
    saved.tag_decisions.reject([(second, second_tag)])
    saved.tag_decisions.accept([(first, first_tag)])
    assert "Accepted tags added to the items: 1." in says(
        "train", "--from-run=records", "--accepted-tags", "--no-test"
    )
    again = ecf.load(artifacts / "records-2")
    assert (
        again.manifest.catalogue == "records" and second_tag not in again.missing_tags(second)["tag"].tolist()
    )
    assert ecf.train(again.data, QUICK).data.report.added_tags == ((first, first_tag),)
    assert f"(accepting “{first_tag}” for “Record" in says("tags", "--undo")
    says("train", "--from-run=records-2", "--no-test")
    for undone in (ecf.load(artifacts / "records-3"), ecf.train(again.data, QUICK)):
        assert undone.data.fingerprint == saved.data.fingerprint
    assert "restored: 1" in says("tags", "--redo") and "nothing to redo" in says("tags", "--redo")


def test_a_catalogue_is_passed_on_by_overwriting_and_updating(artifacts, tmp_path, monkeypatch, says):
    """These items have no titles, so nothing but the catalogue ties a changed export to the decisions."""
    likes, items = planted_tables(users=60, per_style=12)
    monkeypatch.chdir(tmp_path)
    likes.to_csv("likes.csv", index=False)
    train = ["train", "--interactions=likes.csv", "--items=items.csv", "--name=shop", "--no-test", *SETTINGS]

    def export(new_item):
        items.loc[len(items)] = [new_item, "", "soul"]
        items.drop(columns="title").to_csv("items.csv", index=False)

    export("week-1")
    says(*train)
    ecf.load(artifacts / "shop").tag_decisions.accept([("jazz-1", "soul")])
    export("week-2")
    assert "Accepted tags added to the items: 1." in says(*train, "--overwrite", "--accepted-tags")
    export("week-3")
    updated = ecf.update(ecf.load(artifacts / "shop"), likes[:1].assign(user="new"), "items.csv")
    assert updated.data.report.added_tags == (("jazz-1", "soul"),) and len(updated.tag_decisions.table()) == 1
    ecf.train(ecf.read_dataset("likes.csv", "items.csv"), QUICK).save(artifacts / "shop", overwrite=True)
    assert len(ecf.load(artifacts / "shop").tag_decisions.table()) == 1


def test_the_remark_on_unapplied_decisions_holds_a_command_that_applies_them(saved, tmp_path, says):
    saved.tag_decisions.accept([("jazz-1", "soul")])
    likes, items = planted_tables(users=60)
    likes.to_csv(tmp_path / "likes.csv", index=False)
    items.assign(title=items["title"] + " (2020)").to_csv(tmp_path / "items.csv", index=False)
    files = [f"--interactions={tmp_path / 'likes.csv'}", f"--items={tmp_path / 'items.csv'}"]
    said = says("train", *files, "--accepted-tags", "--no-test", *SETTINGS)
    assert "items: 0." in said and "ecf tags --adopt records" in said
    assert "applied: 1" in says("tags", "--adopt", "records")
    said = says("train", "--from-run=likes", "--accepted-tags")
    assert "items: 1." in said and "not applied" not in said
