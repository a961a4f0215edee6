"""Ordinary exports, each in a form that is easy to misread."""

import bz2
import io
import json
import lzma
import zipfile
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from ecf_core.data.reading import limits
from ecf_core.data.reading.read import read_dataset
from tests.data.reading_helpers import (
    ITEMS,
    PAIRS,
    notes,
    pairs,
    problem_lines,
    question,
    read,
    refusal,
    tags,
    write,
)

BOTH = [("u1", "a"), ("u2", "b")]
FRAME = pd.DataFrame(BOTH, columns=["user", "item"])


def zipped(**files) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        zipped(orders=PAIRS, README="Hello"),
        zipped(orders=FRAME.to_parquet()),
        bz2.compress(PAIRS.encode()),
        lzma.compress(PAIRS.encode()),
        pa.compress(PAIRS.encode(), "zstd", asbytes=True),
        FRAME.to_json(orient="records", lines=True),
        FRAME.to_json(orient="records", indent=1),
        "user item\nu1 a\nu2 b\n",
        "user::item\nu1::a\nu2::b\n",
    ],
    ids=range(9),
)
def test_containers(tmp_path, content):
    assert pairs(read(tmp_path, content)) == BOTH


def test_an_archive_of_several_files_asks_which(tmp_path):
    both = zipped(log=PAIRS, items=ITEMS)
    assert question(read, tmp_path, both) == ("sheet", ["log", "items"])
    assert pairs(read(tmp_path, both, both, sheet="log", items_sheet="items")) == BOTH


def test_arrow_tables_and_folders_of_parts(tmp_path):
    assert pairs(read_dataset(pa.table(FRAME))) == BOTH
    FRAME.to_feather(tmp_path / "log.feather")
    assert pairs(read_dataset(tmp_path / "log.feather")) == BOTH
    pq.write_to_dataset(pa.table(FRAME.assign(event=["like", "dislike"])), tmp_path / "hive", ["event"])
    assert pairs(read_dataset(tmp_path / "hive")) == BOTH[:1]
    (folder := tmp_path / "parts").mkdir()
    for name, text in (
        ("part-0.csv", "user,item\nu1,a\n"),
        ("part-1.csv", "user,item\nu2,b\n"),
        ("_SUCCESS", ""),
    ):
        write(folder / name, text)
    assert pairs(read_dataset(folder)) == BOTH
    assert "not of the parts" in refusal(read_dataset, tmp_path)


def test_json_fields_may_change_their_type(tmp_path):
    records = [{"item": "a", "price": 3, "tags": {"x": 9}}, {"item": "b", "price": "—", "tags": ["y", "z"]}]
    assert tags(read(tmp_path, items="\n".join(map(json.dumps, records)))) == {"a": ["x"], "b": ["y", "z"]}


def test_parquet_decodes_only_what_is_used_and_counts_that(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    wordy = pa.DictionaryArray.from_arrays(pa.array([0] * 2000, pa.int32()), ["x" * 100_000])
    pq.write_table(pa.table({"user": range(2000), "item": ["a"] * 2000, "payload": wordy}), tmp_path / "log")
    assert read_dataset(tmp_path / "log").likes.nnz == 2000
    assert "unpacks to more than" in refusal(read_dataset, tmp_path / "log", item_column="payload")


@pytest.mark.parametrize(
    ("users", "expected"),
    [
        (["99999", "1e+05"], ["100000", "99999"]),
        ([Decimal("1.000"), Decimal("20.000")], ["1", "20"]),
        (["ana", "NULL", "NULL", r"\N", "nan", "None", "guest"], ["ana"]),
        (['="007"', '=""'], ["007"]),
        (["Zoe\u0308", "Zo\xeb", "Rene\u0301"], ["Rene\u0301", "Zo\xeb"]),
        (["\uff17", "7"], ["7"]),
        (["1", "NA"], ["1", "NA"]),
        (["1", "NA", "NA"], ["1"]),
        (["1", *["0"] * 30], ["1"]),
    ],
)
def test_ids_as_tools_write_them(users, expected):
    assert list(read_dataset(pd.DataFrame({"user": users, "item": "a"})).users) == expected


@pytest.mark.parametrize("odd", ["007", "+7", "x7", ""])
def test_an_odd_id_far_down_a_file_of_numbers_stays_itself(tmp_path, odd):
    data = read_dataset(write(tmp_path / "log.csv", "user,item\n" + "7,1\n8,2\n" * 2000 + f"{odd},1\n"))
    assert set(data.users) == {"7", "8", odd} - {""}


@pytest.mark.parametrize(
    ("items", "titles"),
    [
        ('item,title,tags\na,"The \\"Big\\", One",x\nb,AC\\DC,y\n', ['The "Big", One', "AC\\DC"]),
        ('item\ttitle\ttags\na\t"Heroes" Live\tx\nb\t"Open\ty\n', ['"Heroes" Live', '"Open']),
        ('item\ttitle\ttags\na\t"Open quote\tx\nb\tSingle 12"\ty\n', ['"Open quote', 'Single 12"']),
        ('item\ttitle\ttags\na\t"Two\nlines"\tx\nb\t"Say ""Hi"""\ty\n', ["Two\nlines", 'Say "Hi"']),
    ],
)
def test_quoting(tmp_path, items, titles):
    assert list(read(tmp_path, items=items).titles) == titles


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1251", ["Огни гавани", "Синее поле"]),
        ("gb18030", ["夜车", "纸月"]),
        ("cp932", ["港の灯", "青い野"]),
    ],
)
@pytest.mark.parametrize("is_named", [False, True])
def test_other_alphabets_beside_a_file_in_unicode(tmp_path, encoding, titles, is_named):
    items = "item,title,tags\na,{},x\nb,{},y\n".format(*titles).encode(encoding)
    data = read(tmp_path, "user,item\nЮлия,a\n", items, encoding=is_named * encoding)
    assert (list(data.users), list(data.titles)) == (["Юлия"], titles)


def test_options_for_one_file_leave_the_other_alone(tmp_path):
    options = {"separator": "~", "no_header": True, "user_column": 1, "item_column": 2}
    assert tags(read(tmp_path, "u1~a\nu2~b\n", **options))["b"] == ["rock"]


def test_merged_cells_and_stray_cells_in_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in (["user", "item"], ["u1", "a"], [None, "b"], ["u2", "b"], [None, "c"]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active["Z1048576"] = book.create_sheet("Notes")["XFD1048576"] = "x"
    book.save(tmp_path / "log.xlsx")
    data = read_dataset(tmp_path / "log.xlsx")
    assert pairs(data) == [("u1", "a"), ("u1", "b"), ("u2", "b")]
    assert problem_lines(data) == {"no user id": (5,)}
    assert "'Z1048576'" in notes(data)


def test_blank_users_ask_unless_their_order_says_who(tmp_path):
    rows = "user,item\nu1,a\n,b\nu2,b\n,c\n"
    assert question(read, tmp_path, rows)[0] == "blank_ids"
    assert len(pairs(read(tmp_path, rows, blank_ids="above"))) == 4
    assert pairs(read(tmp_path, rows, blank_ids="skip")) == BOTH
    assert pairs(read(tmp_path, "order_id,user,item\n1,u1,a\n1,,b\n2,,c\n")) == [("u1", "a"), ("u1", "b")]


def test_a_shops_orders_meet_its_variants(tmp_path):
    orders = (
        "Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku\n"
        "#1001,a@example.com,paid,2025-10-07 09:50:26 +0200,1,Mug - Red,M-R\n"
        "#1001,a@example.com,,2025-10-07 09:50:26 +0200,1,Mug - Blue,M-B\n"
        "#1002,b@example.com,refunded,2025-11-07 09:50:26 +0100,1,Cap,C-1\n"
        "#1002,b@example.com,,2025-11-07 09:50:26 +0100,1,Mug - Red,M-R\n"
    )
    items = 'Handle,Title,Tags,Variant SKU\nmug,Mug,"kitchen, gift",M-R\nmug,,,M-B\ncap,Cap,hats,C-1\n'
    data = read(tmp_path, orders, items)
    assert pairs(data) == [("a@example.com", "M-B"), ("a@example.com", "M-R")]
    assert (list(data.titles), tags(data)["M-B"]) == (["Cap", "Mug", "Mug"], ["gift", "kitchen"])


def test_the_ids_that_match_are_joined(tmp_path):
    books = "id,book_id,rank,title\n1,2,2,A\n2,90,1,B\n3,91,3,C\n"
    assert list(read(tmp_path, "user,book_id\nu,1\nu,2\nu,3\n", books).titles) == ["A", "B", "C"]
    shelved = "sku,category_id,title\n1,1,A\n2,1,B\n3,2,C\n4,2,D\n"
    assert list(read(tmp_path, "user,item\nu,1\nu,2\n", shelved).titles) == list("ABCD")
    reviews = "title,asin,parent_asin,user_id\nNice,B1,B1,u1\nOk,B1x,B1,u2\nOk,B2x,B2,u2\n"
    data = read(tmp_path, reviews, "title,parent_asin\nSoap,B1\nComb,B2\n")
    assert list(data.titles) == ["Soap", "Comb"]


@pytest.mark.parametrize(
    ("items", "option"),
    [
        ("item,title\n1,A\n7,B\n", "catalogue_item_column"),
        ("id,item_id\n1,2\n2,3\n3,1\n", "catalogue_item_column"),
        ("item,rank\nx,1\ny,2\nz,3\n", "catalogue_item_column"),
        ("item,title\n001,A\n002,B\n3,C\n", "leading_zeros"),
    ],
)
def test_a_doubtful_join_asks(tmp_path, items, option):
    assert question(read, tmp_path, "user,item\nu,1\nu,2\nu,3\n", items)[0] == option


def test_lost_zeros_can_be_dropped_from_both(tmp_path):
    data = read(tmp_path, "user,isbn\nu,1\nu,2X\n", "isbn,title\n001,A\n02X,B\n", leading_zeros="drop")
    assert list(data.titles) == ["A", "B"]
