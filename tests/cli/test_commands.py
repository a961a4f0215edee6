import io
import json
import socket
import subprocess
import sys

import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.store.artifacts import saved_runs
from ecf_core.training.joint.network import JointNetwork
from tests.made_up import planted_tables

SMALL = ["--set", "trees=2", "--set", "clusters=8", "--set", "epochs=2"]


@pytest.fixture
def files(tmp_path):
    likes, items = planted_tables()
    items.loc[:2, "title"] = ["=1+1", "[red]x[/red] \x1b[2J", "Crème"]
    likes.to_csv(tmp_path / "likes.csv", index=False)
    items.to_csv(tmp_path / "items.csv", index=False)
    return ["--interactions", str(tmp_path / "likes.csv"), "--items", str(tmp_path / "items.csv")]


@pytest.fixture
def ecf_says(capsys):
    def says(*arguments):
        status = main(list(arguments))
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    return says


@pytest.fixture
def table(ecf_says):
    return lambda *arguments: pd.read_csv(io.StringIO(ecf_says(*arguments, "--format", "csv")))


def test_train_then_serve_and_retrain_without_the_files(files, ecf_says, table, tmp_path):
    metrics = table("train", *files, *SMALL, "--name", "first")
    assert list(metrics.columns) == ["metric", "ecf", "popularity"] and len(metrics) == 9
    for name in ("likes.csv", "items.csv"):
        (tmp_path / name).unlink()
    assert ecf_says("train", "--from-run", "first", *SMALL, "--no-test") == ""
    assert table("runs")["run"].tolist() == ["likes", "first"]
    listed = table("recommend", "--user", "u1", "--run", "first")
    assert list(listed.columns)[:6] == ["user", "rank", "item", "title", "score", "reason"]
    assert listed["rank"].tolist() == list(range(1, 11))
    why = json.loads(ecf_says("explain", "--user", "u1", "--item", listed["item"][0], "--run", "first"))
    assert sum(path["contribution"] for path in why["paths"]) == pytest.approx(listed["score"][0])
    assert {"cluster", "tags", "user_weight", "item_weight"} <= why["paths"][0].keys()


def test_repeated_lists_of_ids_add_up_and_a_run_may_be_named_by_its_folder(saved, table):
    ask = ["recommend", "--run", str(saved.folder), "--history", "jazz-1", "--history", "folk-1,folk-2"]
    best = saved.recommend(history=["jazz-1", "folk-1", "folk-2"], k=12)["item"].tolist()
    assert table(*ask, "--deny", best[0], "--deny", best[1])["item"].tolist() == best[2:]


def test_titles_stay_text_in_a_terminal_a_spreadsheet_and_json(files, ecf_says):
    ecf_says("train", *files, *SMALL)
    ask = ["recommend", "--history", "jazz-9", "--allow", "jazz-0,jazz-1,jazz-2", "--format"]
    drawn = ecf_says(*ask, "table")
    assert "[red]x[/red]" in drawn and "Crème" in drawn and "\x1b" not in drawn
    assert ",'=1+1," in ecf_says(*ask, "csv")
    assert "=1+1" in [row["title"] for row in json.loads(ecf_says(*ask, "json"))]


def test_steering_flags_give_the_librarys_list(saved, table):
    cluster = saved.profile(history=["jazz-1"]).clusters["cluster"][0]
    steering = ecf.Steering(clusters={cluster: 0.5}, drop=["soul-1"], exclude_tags=["calm"], deny=["jazz-3"])
    flags = ["--steer", f"{cluster}=0.5", "--drop", "soul-1", "--exclude-tag", "calm", "--deny", "jazz-3"]
    expected = saved.recommend(history=["jazz-1", "soul-1"], steering=steering)
    assert table("recommend", "--history", "jazz-1, soul-1", *flags)["score"].tolist() == pytest.approx(
        expected["score"].tolist()
    )


def test_the_listing_commands(saved, table):
    assert len(table("recommend", "--all", "-k", "2")) == 480
    assert table("clusters", "--search", "jazz")["tags"].str.contains("jazz").all()
    assert table("clusters", "--cluster", "3")["item"].tolist() == saved.members(3)["item"].tolist()
    assert table("playlists", "--user", "u1")["item"].tolist() == saved.playlists("u1")["item"].tolist()
    assert table("audience", "--tag", "jazz")["user"].tolist() == saved.audience(tag="jazz")["user"].tolist()
    assert table("audience", "--like", "u1,u2", "-k", "3")["rank"].tolist() == [1, 2, 3]
    assert "seeds" in table("audience", "--like", "u1,u2", "--apart")
    assert table("profile", "--user", "u1")["tag"].tolist() == saved.profile("u1").tags["tag"].tolist()
    assert table("profile", "--all", "--by", "clusters").shape == (240, 25)


def test_tags_can_be_listed_accepted_exported_and_undone(saved, ecf_says, table):
    suggestions = table("tags", "--item", "jazz-1")
    assert list(suggestions.columns) == ["item", "title", "tag", "confidence", "evidence"]
    tag = suggestions["tag"][0]
    ecf_says("tags", "--item", "jazz-1", "--tag", tag, "--accept")
    assert tag not in table("tags", "--item", "jazz-1")["tag"].tolist()
    assert tag in table("tags", "--corrected").set_index("item")["tags"]["jazz-1"].split("|")
    ecf_says("tags", "--undo")
    assert table("tags", "--item", "jazz-1").equals(suggestions)
    assert "precision" in table("tags", "--trial")


def test_check_shows_what_was_understood_and_trains_nothing(files, ecf_says, tmp_path):
    (tmp_path / "likes.csv").write_text("who;item;rating\nu1;jazz-1;4,5\nu1;;3\nu2;folk-1;1\n")
    shown = ecf_says("check", *files, "--user-column", "who")
    for part in (
        "--user-column who",
        "1 row: no item id (line 3)",
        "3 or more is a like",
        "Tag coverage: 100.0%",
    ):
        assert part in shown
    assert json.loads(ecf_says("check", *files, "--user-column", "who", "--format", "json"))["likes"] == 1
    assert not saved_runs().runs


def assert_one_line(capsys, arguments, message):
    status = main(arguments)
    printed = capsys.readouterr()
    said = [line for line in printed.err.splitlines() if not line.endswith("...")]
    assert status != 0 and printed.out == ""
    assert len(said) == 1 and said[0].startswith("Error: ") and message in said[0]


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train", "Give one source"),
        ("train films", "Choose from demo"),
        ("train --interactions no.csv --items no.csv", "There is no file"),
        ("train demo --set trees", "KEY=VALUE"),
        ("train demo --set learning_rate=1000", "Try 0.04"),
        ("train demo --device tpu", "'auto', 'cpu' or 'cuda'"),
        ("train demo --name ../out", "cannot name a run"),
        ("train demo --name records", "already exists"),
        ("train demo --bogus", "No such option"),
        ("recommend", "Give --user"),
        ("recommend --user u9999", "Did you mean"),
        ("recommend --user u1 -k 0", "at least 1"),
        ("recommend --user u1 --run record", "Did you mean 'records'"),
        ("recommend --user u1 --steer a=b", "--steer takes"),
        ("explain --user u1 --item zzz", "Unknown item"),
        ("clusters --cluster 99", "from 0 to 23"),
        ("tags --all --accept", "--min-confidence"),
        ("audience", "Give one of"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_no_run(saved, capsys, command, message):
    assert_one_line(capsys, command.split(), message)
    assert list(saved_runs().runs) == ["records"]


def test_no_runs_a_busy_port_and_no_memory_each_say_what_to_do(capsys, files, monkeypatch):
    def exhaust(*arguments):
        raise MemoryError

    assert_one_line(capsys, ["recommend", "--user", "1"], "ecf train demo")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(capsys, ["app", "--port", str(taken.getsockname()[1])], "Choose another with --port")
    monkeypatch.setattr(JointNetwork, "forward", exhaust)
    assert_one_line(capsys, ["train", *files], "Ran out of memory. Use fewer trees")


def test_unknown_history_items_are_named_on_stderr(saved, capsys):
    assert main(["recommend", "--history", "jazz-1,zzz"]) == 0
    printed = capsys.readouterr()
    assert "'zzz'" in printed.err and "zzz" not in printed.out


def test_help_imports_no_heavy_library():
    program = (
        "import sys, ecf_core.cli as c; c.main(['--help']); print({'pandas', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).endswith("set()\n")
