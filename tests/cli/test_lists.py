import json

import pandas as pd
import pytest

from ecf_core.cli import main
from ecf_core.cli.results import Results


@pytest.fixture
def ecf(saved, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(*arguments, status=0):
        assert main(list(arguments)) == status, capsys.readouterr().err
        return capsys.readouterr()

    return command


def test_the_flags_give_the_librarys_list_in_each_exact_format(ecf, saved, tmp_path):
    (tmp_path / "out.txt").write_text("jazz-2\njazz-3\n")
    flags = "--deny-file out.txt --repeats --any-tag jazz --any-tag calm --boost-tag calm=2 --cap cluster=4"
    steering = {
        "deny": ["jazz-2", "jazz-3"],
        "repeats": True,
        "any_tags": ["jazz", "calm"],
        "boost_tags": {"calm": 2},
        "caps": {"cluster": 4},
    }
    expected = saved.listing("u1", history=["jazz-1"], steering=steering, template="As you got {like}").items
    for name in ("list.jsonl", "list.parquet"):
        asked = f"recommend --user u1 --history jazz-1 {flags} --out {name}".split()
        assert ecf(*asked, "--template", "As you got {like}").out == ""
    lines = (tmp_path / "list.jsonl").read_text().splitlines()
    assert [json.loads(line) for line in lines] == [{"user": "u1"} | row for row in expected]
    assert pd.read_parquet("list.parquet")["score"].tolist() == [row["score"] for row in expected]


def test_similar_items_for_one_item_or_all(ecf, saved):
    one = json.loads(ecf("similar", "--item", "jazz-1", "-k", "3", "--format", "json").out)
    assert [row["item"] for row in one] == saved.similar_items("jazz-1", 3)["item"].tolist()
    every = ecf("similar", "--all", "-k", "2", "--no-reasons").out.splitlines()
    assert (every[0], len(every)) == ("of,rank,item,title,score", 1 + 2 * len(saved.data.items))


def test_explain_names_the_likes_that_a_pick_depends_on(ecf, saved):
    item = saved.recommend("u1")["item"][0]
    fewest = saved.fewest_likes("u1", item)
    asked = ("explain", "--user", "u1", "--item", item)
    assert json.loads(ecf(*asked).out)["fewest_likes"] == fewest.to_dict("records")
    assert f"leaves the top 10 without “{fewest['title'][0]}”" in ecf(*asked, "--format", "table").out


@pytest.mark.parametrize(
    "flags",
    [
        "--deny stock.txt",
        "--deny-file none.txt",
        "--range price=5",
        "--cap 2",
        "--out a.xlsx",
        "--out no/a.csv",
    ],
)
def test_a_bad_flag_gets_one_line_and_no_list(ecf, flags):
    printed = ecf("recommend", "--user", "u1", *flags.split(), status=1)
    assert printed.out == "" and printed.err.count("\n") == 1


def test_a_file_given_in_place_of_ids_is_pointed_to_its_own_flag(ecf, tmp_path):
    (tmp_path / "stock.txt").write_text("jazz-2")
    assert "--deny-file" in ecf("recommend", "--user", "u1", "--deny", "stock.txt", status=1).err


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    (tmp_path / "list.jsonl").write_text("yesterday's")
    with pytest.raises(TypeError):
        Results(None, tmp_path / "list.jsonl").give(pd.DataFrame({"item": ["a", object()]}))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["yesterday's"]


def test_csv_says_when_it_had_to_guard_an_id(tmp_path, capsys):
    Results(None, tmp_path / "users.csv").give(pd.DataFrame({"user": ["@ana", "bob", "-1"]}))
    assert (tmp_path / "users.csv").read_text() == "user\n'@ana\nbob\n-1\n"
    assert "1 cell that a spreadsheet would run as a formula, such as '@ana'" in capsys.readouterr().err
