import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.jobs.tasks import Source, Train
from ecf_core.spreadsheet import to_csv
from ecf_core.tags.decisions import FILE, TagDecisions
from tests.made_up import QUICK, planted_tables


def decided(data):
    return set(TagDecisions(data).table().itertuples(index=False, name=None))


def test_the_last_decision_counts_and_undo_takes_back_a_whole_action(planted):
    decisions = TagDecisions(planted)
    decisions.accept([("jazz-1", "soul"), ("jazz-2", "SOUL")])
    decisions.reject([("jazz-1", "soul")])
    decisions.reopen([("jazz-2", "soul")])
    assert decided(planted) == {("jazz-1", "soul", "rejected")}
    assert [decisions.undo(), decisions.undo()] == [1, 1]
    assert decided(planted) == {("jazz-1", "soul", "accepted"), ("jazz-2", "soul", "accepted")}
    assert [decisions.undo(), decisions.undo(), decisions.can_undo()] == [2, 0, False]


def test_one_bad_pair_records_nothing(planted):
    with pytest.raises(ecf.EcfError, match="Unknown item"):
        TagDecisions(planted).accept([("jazz-1", "soul"), ("nothing", "soul")])
    assert not decided(planted)


def test_decisions_survive_next_months_export(planted):
    TagDecisions(planted).accept([("jazz-1", "soul"), ("jazz-2", "soul")])
    likes, items = planted_tables(users=300, per_style=25, seed=1)
    items["title"] = items["item"].map(dict(zip(planted.items, planted.titles, strict=True)))
    items.loc[items["item"] == "jazz-1", "title"] = "Renamed"
    items["tags"] = items["tags"].str.upper()
    later = ecf.read_dataset(likes.query("item != 'jazz-2'"), items.query("item != 'jazz-2'"), name="records")
    corrected = TagDecisions(later).applied()
    assert "SOUL" in corrected.tag_lists[later.item_number("jazz-1")]
    assert corrected.item_tags.nnz == later.item_tags.nnz + 1


def test_decisions_stay_with_their_own_catalogue(planted):
    TagDecisions(planted).accept([("jazz-1", "soul")])
    likes, items = planted_tables()
    renamed = ecf.read_dataset(likes, items, name="other")
    namesake = ecf.read_dataset(likes, items.assign(title="Another shop's " + items["title"]), name="records")
    assert not decided(renamed) and not decided(namesake)
    assert TagDecisions(namesake).undo() == 0
    assert decided(planted)


def read_files(folder, stem, likes, items):
    likes.to_csv(folder / f"{stem}.csv", index=False)
    return ecf.read_dataset(folder / f"{stem}.csv", items)


def test_decisions_follow_a_catalogue_whose_export_is_named_after_the_month(tmp_path):
    likes, items = planted_tables()
    TagDecisions(read_files(tmp_path, "sales-january", likes, items)).accept([("jazz-1", "soul")])
    later = planted_tables(seed=1)[0]
    assert decided(read_files(tmp_path, "sales-february", later, items)) == {("jazz-1", "soul", "accepted")}
    assert not decided(read_files(tmp_path, "books", later, items.assign(tags="crime")))
    assert not decided(read_files(tmp_path, "books", later, items.assign(title="Book " + items["title"])))


def test_untitled_tables_are_told_apart_by_their_tags():
    likes, items = planted_tables()
    untitled = items.drop(columns="title")
    TagDecisions(ecf.read_dataset(likes, untitled)).accept(pd.DataFrame({"tag": ["soul"], "item": "jazz-1"}))
    assert decided(ecf.read_dataset(likes[50:], untitled)) == {("jazz-1", "soul", "accepted")}
    assert not decided(ecf.read_dataset(likes, untitled.assign(tags="crime")))


def test_a_run_keeps_its_decisions_when_opened_from_another_folder(saved, tmp_path, monkeypatch):
    saved.tag_decisions.accept([("jazz-1", "soul")])
    monkeypatch.setenv("ECF_ARTIFACTS", str(tmp_path / "notebooks" / "artifacts"))
    assert ecf.load(saved.folder).tag_decisions.table()["item"].tolist() == ["jazz-1"]


def test_a_decided_suggestion_is_not_offered_again_after_retraining(saved, artifacts):
    (first, first_tag), (second, second_tag) = saved.missing_tags()[["item", "tag"]][:2].to_numpy()
    saved.tag_decisions.accept([(first, first_tag)])
    saved.tag_decisions.reject([(second, second_tag)])
    task = Train(source=Source(run="records"), settings=QUICK, accepted_tags=True)
    again = ecf.load(artifacts / task.perform(lambda progress: None))
    assert first_tag in again.data.tag_lists[again.data.item_number(first)]
    assert again.data.item_tags.nnz == saved.data.item_tags.nnz + 1
    assert second_tag not in again.missing_tags(second)["tag"].tolist()


def test_the_corrected_file_reads_back_whole_and_the_source_is_untouched(tmp_path):
    source = tmp_path / "items.csv"
    source.write_text(
        "sku,name,genres,price\n-a,=1+1,jazz,9.50\n007,Señor,folk|jazz,\nnew,Unsold,,1\n", "utf-8"
    )
    before, likes = source.read_bytes(), pd.DataFrame({"user": ["u", "u"], "item": ["-a", "007"]})
    decisions = TagDecisions(ecf.read_dataset(likes, source))
    decisions.accept([("-a", "folk")])
    (tmp_path / "corrected.csv").write_text(to_csv(decisions.corrected_items()), "utf-8")
    again = ecf.read_dataset(likes, tmp_path / "corrected.csv")
    assert again.items.tolist() == ["-a", "007", "new"]
    assert again.titles.tolist() == ["=1+1", "Señor", "Unsold"]
    assert again.tag_lists == [["folk", "jazz"], ["folk", "jazz"], []]
    assert again.other_columns["price"].tolist() == ["9.50", "", "1"]
    assert source.read_bytes() == before


def test_the_corrected_file_differs_only_in_the_accepted_cells(tmp_path):
    items = pd.DataFrame(
        {
            "Price": ["1", "2", "3"],
            "SKU": ["a", "b", "c"],
            "Categories": ["rock, Jazz, rare", "jazz, rock", ""],
            "Name": ["A", "B", "C"],
        }
    )
    likes = pd.DataFrame({"user": ["u", "u", "v"], "sku": ["a", "b", "c"]})
    ecf.train(ecf.read_dataset(likes, items, min_tag_items=2), QUICK).save(tmp_path / "shop")
    decisions = ecf.load(tmp_path / "shop").tag_decisions
    decisions.accept([("c", "rock"), ("c", "jazz"), ("b", "rock")])
    items.loc[2, "Categories"] = "Jazz, rock"
    assert to_csv(decisions.corrected_items()) == to_csv(items)


def test_a_row_for_each_tag_comes_back_as_a_row_for_each_item():
    items = pd.DataFrame({"item": ["a", "a", "b"], "genre": ["jazz", "soul", "folk"]})
    decisions = TagDecisions(ecf.read_dataset(pd.DataFrame({"user": ["u"], "item": ["a"]}), items))
    decisions.accept([("b", "jazz")])
    assert to_csv(decisions.corrected_items()) == "item,genre\na,jazz|soul\nb,folk|jazz\n"


def test_retraining_keeps_cluster_names_and_an_accepted_tag_can_still_be_undone(saved, artifacts):
    saved.rename_cluster(3, "Mine")
    before = saved.tag_decisions.corrected_items()
    saved.tag_decisions.accept([("jazz-1", "soul")])
    task = Train(source=Source(run="records"), settings=QUICK, accepted_tags=True)
    again = ecf.load(artifacts / task.perform(lambda progress: None))
    ((cluster, name),) = again.model.given_names.items()
    assert name == "Mine" and again.members(cluster)["item"][0] in saved.members(3)["item"][:5].tolist()
    again.tag_decisions.undo()
    pd.testing.assert_frame_equal(again.tag_decisions.corrected_items(), before)
    assert again.tag_decisions.applied().fingerprint == saved.data.fingerprint


def test_a_damaged_store_is_named_and_left_as_it_is(planted, artifacts):
    artifacts.mkdir()
    (artifacts / FILE).write_bytes(b"not a database" * 100)
    with pytest.raises(ecf.EcfError, match="Cannot use the tag decisions"):
        TagDecisions(planted).accept([("jazz-1", "soul")])
    assert (artifacts / FILE).read_bytes() == b"not a database" * 100
