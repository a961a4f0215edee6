import multiprocessing
import os
import shutil
import tempfile
from pathlib import Path

import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.log import FILE
from tests.made_up import planted_tables


def decided(data):
    return set(TagDecisions(data).table().itertuples(index=False, name=None))


def export(folder, likes, items, stem="ratings", **options):
    likes.to_csv(folder / f"{stem}.csv", index=False)
    return ecf.read_dataset(folder / f"{stem}.csv", items, **options)


def test_the_last_decision_counts_and_undo_takes_back_a_whole_action(planted):
    decisions = TagDecisions(planted)
    decisions.accept([("jazz-1", "soul"), ("jazz-2", "SOUL")])
    decisions.reject([("jazz-1", "soul")])
    decisions.reopen([("jazz-2", "soul")])
    assert decided(planted) == {("jazz-1", "soul", "rejected")}
    assert decisions.review().to_undo.words == "reopening “soul” for “Record 2”"
    assert [decisions.undo(), decisions.undo()] == [1, 1]
    assert decided(planted) == {("jazz-1", "soul", "accepted"), ("jazz-2", "soul", "accepted")}
    assert decisions.review().to_undo.words == "accepting 2 tags"
    assert [decisions.undo(), decisions.undo(), decisions.can_undo()] == [2, 0, False]


def test_redo_restores_in_order_until_something_new_is_decided(planted):
    decisions = TagDecisions(planted)
    decisions.accept([("jazz-1", "soul"), ("jazz-2", "soul")])
    decisions.reject([("jazz-3", "soul")])
    assert [decisions.undo(), decisions.undo(), decisions.redo(), decisions.redo()] == [1, 2, 2, 1]
    decisions.undo()
    decisions.reject([("jazz-4", "soul")])
    assert decisions.redo() == 0 and {item for item, *_ in decided(planted)} == {"jazz-1", "jazz-2", "jazz-4"}


def test_the_same_undo_sent_twice_takes_back_one_action(planted):
    decisions = TagDecisions(planted)
    decisions.accept([("jazz-1", "soul")])
    decisions.accept([("jazz-2", "soul")])
    shown = decisions.review().to_undo.number
    assert [decisions.undo(shown), decisions.undo(shown), len(decided(planted))] == [1, 0, 1]


def in_children(work, count=1):
    children = [multiprocessing.get_context("fork").Process(target=work) for _ in range(count)]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0] * count


def test_processes_that_undo_at_once_lose_no_undo(planted):
    decisions = TagDecisions(planted)
    for item in planted.items[:21]:
        decisions.reject([(item, "soul")])
    in_children(lambda: [decisions.undo() for _ in range(5)], count=4)
    assert decided(planted) == {(planted.items[0], "soul", "rejected")}


def test_one_bad_pair_records_nothing(planted):
    with pytest.raises(ecf.EcfError, match="Unknown item"):
        TagDecisions(planted).accept([("jazz-1", "soul"), ("nothing", "soul")])
    assert not decided(planted)


@pytest.mark.parametrize("name", [None, "records"])
def test_next_months_export_finds_its_decisions_and_counts_the_rest(tmp_path, name):
    likes, items = planted_tables()
    january = export(tmp_path, likes, items, "sales-january", name=name)
    TagDecisions(january).accept([("jazz-1", "soul"), ("jazz-2", "soul"), ("jazz-3", "soul")])
    items.loc[len(items)] = ["new", "A new record", "soul"]
    items.loc[items["item"] == "jazz-3", "title"] = "Another product under the old id"
    items["tags"] = items["tags"].str.upper()
    likes, items = (table.query("item != 'jazz-2'") for table in (planted_tables(seed=1)[0], items))
    february = TagDecisions(export(tmp_path, likes, items, "sales-february", name=name))
    trained_on = february.for_training(accepted_tags=True)
    assert trained_on.report.added_tags == (("jazz-1", "SOUL"),)
    assert sorted(february.unapplied()["item"]) == ["jazz-2", "jazz-3"]
    assert sum("not applied" in note and ": 1. " in note for note in trained_on.report.notes) == 2


@pytest.mark.parametrize("name", [None, "records"])
def test_decisions_on_retitled_items_are_counted_and_can_be_adopted(tmp_path, name):
    likes, items = planted_tables()
    TagDecisions(export(tmp_path, likes, items, name=name)).accept(
        (item, "soul") for item in items["item"][:21]
    )
    later = TagDecisions(export(tmp_path, likes, items.assign(title=items["title"] + " (2020)"), name=name))
    (catalogue,) = later.unapplied()["catalogue"].unique()
    remark = later.for_training(accepted_tags=True).report.notes[-1]
    assert ": 21. " in remark and f"ecf tags --adopt {catalogue}" in remark
    assert later.adopt(catalogue) == len(later.applied().report.added_tags) == 21
    assert later.unapplied().empty and later.undo() == 21


def test_unrelated_files_of_one_name_share_nothing(tmp_path):
    likes, items = planted_tables()
    films = export(tmp_path, likes, items)
    TagDecisions(films).accept([("jazz-1", "soul")])
    other_ids = [table.assign(item="b" + table["item"]) for table in (likes, items)]
    for books in (
        export(tmp_path, *other_ids),
        export(tmp_path, likes, items.assign(title="Book " + items["title"])),
        export(tmp_path, likes, items.assign(tags=items["tags"].str.replace("jazz", "crime"))),
        export(tmp_path, likes, items, name="another shop"),
    ):
        assert not decided(books) and TagDecisions(books).undo() == 0
        assert not TagDecisions(books).applied().report.added_tags
    assert decided(films)


def test_untitled_items_share_decisions_only_within_one_catalogue():
    likes, items = planted_tables()
    untitled = items.drop(columns="title")
    TagDecisions(ecf.read_dataset(likes, untitled)).accept(pd.DataFrame({"tag": ["soul"], "item": "jazz-1"}))
    assert decided(ecf.read_dataset(likes[50:], untitled)) == {("jazz-1", "soul", "accepted")}
    untitled.loc[5:, "tags"] = "soul|crime"
    other = TagDecisions(ecf.read_dataset(likes, untitled))
    assert other.table().empty and len(other.unapplied()) == 1


def test_a_run_keeps_its_decisions_wherever_it_is_saved_and_opened(saved, tmp_path, monkeypatch):
    saved.tag_decisions.accept([("jazz-1", "soul")])
    saved.save(tmp_path / "models" / "shop")
    saved.tag_decisions.accept([("jazz-2", "soul")])
    monkeypatch.setenv("ECF_ARTIFACTS", str(tmp_path / "notebooks" / "artifacts"))
    opened = ecf.load(tmp_path / "models" / "shop")
    assert opened.tag_decisions.table()["item"].tolist() == ["jazz-2", "jazz-1"]
    again = ecf.train(opened.data, opened.settings)
    assert again.tag_decisions.undo() == 1
    again.save(tmp_path / "elsewhere" / "shop")
    assert decided(ecf.load(again.folder).data) == {("jazz-1", "soul", "accepted")}


def test_a_run_that_is_copied_without_its_decisions_keeps_the_tags_it_was_trained_with(planted, artifacts):
    TagDecisions(planted).accept([("jazz-1", "soul")])
    trained_on = TagDecisions(planted).applied()
    (artifacts / FILE).unlink()
    assert TagDecisions(trained_on).for_training().fingerprint == trained_on.fingerprint


def test_in_a_read_only_folder_questions_work_and_edits_say_why_not(saved):
    saved.tag_decisions.accept([("jazz-1", "soul")])
    expected = saved.missing_tags()
    (saved.folder / "tag_suggestions.parquet").unlink()
    with tempfile.TemporaryDirectory() as home:  # pytest's folders are closed to other users
        shutil.copytree(saved.folder.parent, home, dirs_exist_ok=True)
        for path in (Path(home), *Path(home).rglob("*")):
            path.chmod(0o555)

        def use():
            if not os.getuid():
                os.setuid(65534)
            run = ecf.load(Path(home) / "records")
            assert run.missing_tags().equals(expected) and len(run.tag_decisions.table()) == 1
            for edit in (run.tag_decisions.undo, lambda: run.tag_decisions.reject([("jazz-2", "soul")])):
                with pytest.raises(ecf.EcfError, match="must be writable"):
                    edit()

        in_children(use)


def test_a_damaged_store_is_named_and_left_as_it_is_and_runs_can_still_be_saved(planted, saved, artifacts):
    (artifacts / FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(ecf.EcfError, match="Cannot use the tag decisions"):
        TagDecisions(planted).accept([("jazz-1", "soul")])
    saved.save(artifacts / "again")
    assert (artifacts / FILE).read_bytes() == b"not a database" * 100
