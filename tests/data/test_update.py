import random
from pathlib import Path

import pandas as pd
import pytest

from ecf_core.data.forget import forgetting
from ecf_core.data.reading.read import read_dataset
from ecf_core.data.tag_edits import with_tags
from ecf_core.data.update import merged
from ecf_core.store.data_files import read_data, write_data
from tests.data.reading_helpers import ITEMS, notes, pairs, read, refusal, tags, write

RELEASED = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"


def stored(data, folder):
    write_data(data, folder / "run")
    return read_data(folder / "run", data.name)


def more(data, folder, rows=None, items=None, **options):
    files = (text and write(folder / name, text) for name, text in (("more.csv", rows), ("newer.csv", items)))
    return merged(stored(data, folder), *files, **options)


@pytest.mark.parametrize("seed", range(4))
def test_new_rows_or_the_whole_export_give_what_reading_everything_gives(tmp_path, seed):
    pick = random.Random(seed).choice
    rows = pd.DataFrame(
        [
            (f"o{n // 3}", f"u{n // 3 % 5}", pick("abcdef"), pick([1, 2, 2, -1, -2]), 1.7e9 + n // 6)
            for n in range(90)
        ],
        columns=["order_id", "user", "item", "quantity", "time"],
    )
    options = {"k_core": 2 * (seed % 2)}
    whole, first = read_dataset(rows, **options), stored(read_dataset(rows[:60], **options), tmp_path)
    for given in (rows[60:], rows[40:], rows):
        update = merged(first, given)
        assert update.fingerprint == whole.fingerprint
        again = merged(update, given)
        assert again.fingerprint == whole.fingerprint


def test_later_rows_are_read_with_the_first_files_choices(tmp_path):
    first = "wer;was;note;date\nu1;a;9;13/01/2024\nu1;b;2;14/01/2024\n"
    data = read(
        tmp_path, first, user_column="wer", item_column="was", value_column="note", value_kind="rating"
    )
    update = more(data, tmp_path, "wer;was;note;date\nu2;a;5;01/02/2024\nu2;c;6;02/02/2024\n")
    assert pairs(update) == [("u1", "a"), ("u2", "c")]  # 5 is low on the first file's scale of ten
    assert update.like_times[-1] == pd.Timestamp("2024-02-02").timestamp()


@pytest.mark.parametrize(
    ("column", "like", "against"),
    [("rating", 5, 1), ("quantity", 2, -2), ("liked", 1, 0), ("event", "buy", "return")],
)
@pytest.mark.parametrize("later", ["", ",2024-03-01"])
def test_a_new_row_takes_back_an_old_like(tmp_path, column, like, against, later):
    header, days = (
        f"user,item,{column}{later and ',date'}\n",
        (later and ",2024-01-01", later and ",2024-02-01"),
    )
    data = read(tmp_path, f"{header}u1,a,{like}{days[0]}\nu1,b,{like}{days[1]}\n")
    assert pairs(more(data, tmp_path, f"{header}u1,a,{against}{later}\n")) == [("u1", "b")]


def test_a_short_later_file_raises_no_doubt_that_the_first_settled():
    first = pd.DataFrame(
        [(u, i, u % 3) for u in range(9) for i in range(9)], columns=["user", "item", "tier"]
    )
    later = pd.DataFrame({"user": [1, None, 11, None], "item": 10, "tier": [1, 2, 2, 0]})
    assert merged(read_dataset(first), later).likes.nnz == 83


def test_a_newer_items_file_replaces_its_items_and_keeps_edits(tmp_path):
    data = read(tmp_path, tag_edits={"rock": None, "jazz": "blues"})
    newer = 'item,title,tags\nb,B2,Jazz|rock\nd,D,"Food, Drink"\n'
    update = more(data, tmp_path, items=newer)
    assert list(update.titles) == ["A", "B2", "C", "D"]
    assert tags(update) == {
        "a": ["blues", "folk"],
        "b": ["blues", "rock"],
        "c": ["folk"],
        "d": ["Food, Drink"],
    }
    assert "rock" not in update.label_tags.names
    assert update.original_items.content.decode() == newer


def test_accepted_tags_last_until_the_file_has_them(tmp_path):
    data = with_tags(read(tmp_path), [("a", "rock"), ("b", "folk")])
    update = more(data, tmp_path, items="item,title,tags\nb,B,rock|folk\n")
    assert update.report.added_tags == (("a", "rock"),)
    assert tags(update) == tags(data)


def test_an_item_that_a_filter_left_out_comes_in_with_its_title(tmp_path):
    data = read(tmp_path, "user,item\nu1,a\nu1,b\nu2,a\nu2,b\nu1,c\n", k_core=2)
    update = more(data, tmp_path, "user,item\nu2,c\n")
    assert list(update.titles) == ["A", "B", "C"]
    assert tags(update)["c"] == ["folk"]


def test_one_file_brings_its_new_items_titles(tmp_path):
    header = "customer_id,sku,description,brand\n"
    data = read_dataset(write(tmp_path / "orders.csv", header + "u1,a,Mug,Acme\n"))
    update = more(data, tmp_path, header + "u1,b,Cap,Zenith\nu2,a,?,Acme\n")
    assert (list(update.titles), tags(update)) == (["Mug", "Cap"], {"a": ["Acme"], "b": ["Zenith"]})


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("user,item,rating\nu1,007,5\n", "has none like them"),
        ("user,item,quantity,date\nu1,007,1,2024-03-01\n", "no column 'rating'"),
        ("user,item,rating,date\nu1,7,5,2024-03-01\n", "leading zeros"),
        (
            "user,item,rating,date\n" + "".join(f"x,y{n},5,2024-03-01\n" for n in range(20)),
            "No user and no item",
        ),
    ],
    ids=range(4),
)
def test_a_file_that_does_not_fit_the_run_is_refused(tmp_path, rows, cause):
    data = read_dataset(
        write(tmp_path / "log.csv", "user,item,rating,date\nu1,007,5,2024-01-01\nu1,8,4,2024-01-02\n")
    )
    assert cause in refusal(more, data, tmp_path, rows)


def test_released_data_takes_its_own_rows_again_and_a_new_one():
    folder = next(RELEASED.rglob("data.safetensors")).parent
    data = read_data(folder, "old")
    rows = pd.DataFrame([*pairs(data), ("newcomer", data.items[0])], columns=["user", "item"])
    if data.like_times is not None:
        rows["time"] = [*data.like_times, data.like_times.max() + 1]
    update = merged(data, rows, value_column="none")
    assert set(pairs(update)) - set(pairs(data)) == {("newcomer", data.items[0])}
    assert (len(update.events), tags(update)) == (data.likes.nnz + 1, tags(data))


def test_what_is_forgotten_is_in_no_file(tmp_path):
    rows = "user,item,rating\nu1,a,5\nu1,hush-item,5\nhush-user,b,1\nhush-user,a,5\nu2,hush-item,1\nu2,b,4\n"
    items = ITEMS.replace("b,B", 'hush-item,"Hush\ntitle",hush-tag\nhush-2,,\nb,B')
    data = forgetting(read(tmp_path, rows, items), ["hush-user", "nobody"], ["hush-item", "hush-2"])
    assert pairs(data) == [("u1", "a"), ("u2", "b")]
    assert "Forgotten users: 1 of the 2" in notes(data)
    assert data.original_items.content.decode() == ITEMS
    assert data.original_items.rows["line"].tolist() == [2, 3, 4]
    write_data(data, tmp_path / "run")
    for file in (tmp_path / "run").iterdir():
        content = pd.read_parquet(file).to_csv().encode() if file.suffix == ".parquet" else file.read_bytes()
        assert b"hush" not in content.lower(), file.name
