import gzip
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from ecf_core.data.reading import limits
from ecf_core.data.reading.read import preview, read_dataset
from tests.data.reading_helpers import ITEMS, PAIRS, notes, pairs, problem_lines, read, refusal, tags, write

BOTH = [("u1", "a"), ("u2", "b")]


@pytest.mark.parametrize(
    "content",
    [
        "user;item\nu1;a\nu2;b",
        "user\titem\r\nu1\ta\r\nu2\tb\r\n",
        "user|item\ru1|a\ru2|b\r",
        "sep=;\nuser;item\nu1;a\nu2;b\n",
        "Orders, spring 2024\n\nuser;item\nu1;a\nu2;b\n",
        ",,\n,Orders,\n,user,item\n,u1,a\n,,\n\n,u2,b\n",
        ' user , item \n u1, "a"\n"u2" ,b\xa0\n',
        "user,item\nu1,a,\nu2,b,\n",
        "Item ID,userId\na,u1\nb,u2\n",
        "user,item\nu1,a\nuser,item\nu2,b\nTotal,2\n",
        gzip.compress(PAIRS.encode()),
    ],
)
def test_the_forms_that_people_save(tmp_path, content):
    assert pairs(read(tmp_path, content)) == BOTH


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_western_encodings_need_no_option(tmp_path, encoding):
    data = read(tmp_path, items="item,title,tags\na,Crème,x\nb,Señor,x\n".encode(encoding))
    assert list(data.titles) == ["Crème", "Señor"]
    assert ("Windows-1252" in notes(data)) == (encoding == "cp1252")


def test_other_encodings_are_named(tmp_path):
    items = "item,title,tags\na,Żółta łódź,książki\nb,Pieśń,gęś\n".encode("cp1250")
    assert "`items_encoding" in refusal(read, tmp_path, items=items)
    assert read(tmp_path, items=items, encoding="cp1250").titles[0] == "Żółta łódź"


def test_line_numbers_count_titles_empty_rows_and_cells_of_several_lines(tmp_path):
    content = 'Orders\n\nuser,item,note\nu1,a,"two\nlines"\n\nu2,,x\nu3,b,x,extra\nu4,b\n,a,x\nu1,a,x\n'
    data = read(tmp_path, content)
    assert pairs(data) == [("u1", "a"), ("u4", "b")]
    assert sorted(problem_lines(data).values()) == [(7,), (8,), (10,)]


def test_line_numbers_hold_in_long_files(tmp_path):
    data = read(tmp_path, "user,item\n" + "u1,a\n" * 100_500 + "u2,\n")
    assert problem_lines(data)["no item id"] == (100_502,)


def test_a_stray_quote_does_not_swallow_rows(tmp_path):
    message = refusal(read, tmp_path, items='item,title,tags\na,"Heroes,x\nb,B,y\nc,"C, D",z\n')
    assert "Line 2 of items.csv" in message


def test_files_without_a_header_lose_no_row(tmp_path):
    assert "'1', '2'" in refusal(read, tmp_path, "7,a\n8,b\n")
    assert pairs(read(tmp_path, "7,a\n8,b\n", user_column=1, item_column=2)) == [("7", "a"), ("8", "b")]
    columns = {"user_column": 1, "item_column": 2, "catalogue_item_column": 1, "tags_column": 2}
    data = read(tmp_path, "u1::a\nu2::b\n", "a::x\nb::y\n", no_header=True, separator="::", **columns)
    assert pairs(data) == BOTH


def test_dataframes_and_parquet_with_typed_cells(tmp_path):
    when = pd.to_datetime(["2024-03-01", "2024-01-01", "2024-02-01"], utc=True)
    log = pd.DataFrame({"user": [2**53 + 1, 2**53, 1], "item": [1.0, 20.0, None], "date": when})
    items = pd.DataFrame({"item": [1, 20], "tags": [["a, b", "c"], None]}).set_index("item")
    before = log.copy()
    data = read_dataset(log, items)
    pd.testing.assert_frame_equal(log, before)
    assert data.name == "data"
    assert pairs(data) == [("9007199254740992", "20"), ("9007199254740993", "1")]
    assert tags(data) == {"1": ["a, b", "c"]}
    assert data.like_times.tolist() == [when[1].timestamp(), when[0].timestamp()]
    log.to_parquet(tmp_path / "log.parquet")
    items.to_parquet(tmp_path / "items.parquet")
    assert read_dataset(tmp_path / "log.parquet", tmp_path / "items.parquet").fingerprint == data.fingerprint
    assert preview(tmp_path / "log.parquet", 1)["user"].tolist() == ["9007199254740993"]


def test_categorical_and_mixed_columns():
    log = pd.DataFrame({"user": pd.Categorical(["x", "y"]), "item": [7, "b"], "liked": [True, False]})
    assert pairs(read_dataset(log, pd.DataFrame({"item": [7.0], "tags": [{"t"}]}))) == [("x", "7")]


def test_an_unused_category_is_no_item():
    items = pd.DataFrame({"item": pd.Categorical(["a"], ["a", "gone"])})
    assert list(read_dataset(pd.DataFrame({"user": ["x"], "item": "a"}), items).items) == ["a"]


def test_a_workbook_with_two_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "shop.xlsx"
    log = [["Orders"], [], ["user", "item", "date"], [7, 1, datetime(2024, 2, 1)], [8, None]]
    log.append([9, 1, datetime(2024, 1, 2, 10, 30)])
    for name, rows in (("Log", log), ("Items", [["item", "tags"], [1, "x"]])):
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    assert "`items_sheet" in refusal(read_dataset, path, path, items_sheet="Stock")
    data = read_dataset(path, path)
    assert pairs(data) == [("7", "1"), ("9", "1")]
    assert data.like_times[0] > data.like_times[1]
    assert problem_lines(data) == {"no item id": (5,)}
    del book["Items"]
    book.active.append(["Read me first"])
    book.save(path)
    assert list(preview(path)) == ["user", "item", "date"]


@pytest.mark.parametrize("name", ["log[1]*.csv", "it's {} here.csv", "http:log.csv"])
def test_odd_file_names_are_plain_files(tmp_path, name):
    assert pairs(read_dataset(write(tmp_path / name, PAIRS), write(tmp_path / "i.csv", ITEMS))) == BOTH


def test_preview_reads_only_the_top(tmp_path):
    path = write(tmp_path / "log.csv", "Title\nwho;what\n" + "007;a\n" * 500 + '"never closed\n1;2\n')
    assert preview(path, rows=2).to_dict("list") == {"who": ["007", "007"], "what": ["a", "a"]}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("user,item\n", "no rows"),
        (gzip.compress(PAIRS.encode())[:-9], "Cannot read"),
        (b"PAR1 cut short", "Cannot read"),
        (b"PK\x03\x04 cut short", "Cannot read"),
        (bytes(range(256)), "`encoding"),
        ("user,item\nu1," + "a" * 200_000, "131072"),
    ],
    ids=range(7),
)
def test_damaged_files(tmp_path, content, cause):
    assert cause in refusal(read, tmp_path, content)


def test_missing_input(tmp_path):
    assert "no file" in refusal(read_dataset, tmp_path / "a.csv")
    assert "items must be" in refusal(read_dataset, tmp_path / "a.csv", 7)


@pytest.mark.parametrize("limit", ["FILE_BYTES", "UNPACKED_BYTES", "ROWS", "COLUMNS", "TAGS"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    assert "more than 2 " in refusal(read, tmp_path, gzip.compress(PAIRS.encode()))
