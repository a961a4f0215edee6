import csv
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.data.tag_edits import with_tags
from ecf_core.spreadsheet import to_csv
from ecf_core.tags.corrected_file import corrected_file, corrected_remarks, items_table
from tests.made_up import QUICK

LIKES = pd.DataFrame({"user": ["u", "u", "v", "v"], "item": ["a", "b", "c", "only-sold"]})


def corrected(path, pairs, **options):
    """Also checks that the file reads back with just those tags more."""
    data = with_tags(ecf.read_dataset(LIKES, path, **options), pairs)
    file = corrected_file(data)
    path.with_name(file.name).write_bytes(file.content)
    again = ecf.read_dataset(LIKES, path.with_name(file.name), **options)
    assert again.tag_lists == data.tag_lists and again.titles.equals(data.titles)
    return file.content


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_text_file_differs_only_in_the_accepted_cells(tmp_path, encoding):
    text = (
        'item;title;genres;price\r\nc;"Señor; ""two""\nlines";jazz, rock;9,50\r\n;No id;folk;\r\n\r\n'
        'b; Café ;"rock"{};=1+1\r\nz;Undecided;(no genres listed);\r\nb;Again;folk;2\r\na;A;{};1'
    )
    (path := tmp_path / "items.csv").write_bytes(text.format("", "(no genres listed)").encode(encoding))
    assert corrected(path, []) == path.read_bytes()
    expected = text.replace('"rock"{}', '"rock, jazz"').format("jazz, rock")
    assert corrected(path, [("a", "jazz"), ("a", "rock"), ("b", "jazz")]) == expected.encode(encoding)


@pytest.mark.parametrize(
    ("heading", "holder", "before", "after"),
    [
        ("tags", '"jazz, soul"', "folk", '"folk, jazz"'),
        ("tags", "\"['jazz', 'soul']\"", "['folk']", "\"['folk', 'jazz']\""),
        ("tags", '"[""jazz"",""soul""]"', "[]", '"[""jazz""]"'),
        ("tags", '"c(""jazz"", ""soul"")"', "folk", '"c(""folk"", ""jazz"")"'),
        ("tags", "\"{'jazz': 12, 'soul': 9}\"", "{'folk': 8}", "\"{'folk': 8, 'jazz': 1}\""),
        ("tags", "\"[{'id': 1, 'name': 'jazz'}]\"", "", "[{'name': 'jazz'}]"),
        ("tags", "\"[['jazz', 'soul']]\"", "[['folk']]", "\"[['folk'], ['jazz']]\""),
        ("genre1,genre2", "jazz,soul", "folk,", "folk,jazz"),
        ("jazz,soul", "1,1", "0,1", "1,1"),
        ("genre", "jazz\nb,B,soul", "folk", "folk\na,A,jazz"),
    ],
)
def test_a_tag_is_written_as_its_column_writes_them(tmp_path, heading, holder, before, after):
    text = f"item,title,{heading}\na,A,%s\nb,B,{holder}\nc,C,{holder.splitlines()[0]}\n"
    (path := tmp_path / "items.csv").write_text(text % before)
    assert corrected(path, [("a", "jazz")]).decode() == text % after


@given(
    st.lists(st.text('x ,;"\né', max_size=6), min_size=6, max_size=6),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_whatever_the_other_cells_hold_they_are_kept(tmp_path, cells, quoting):
    def written(tags):
        rows = zip(
            "abc", (f"T{cell}" for cell in cells), [tags, "jazz|soul", "soul"], cells[3:], strict=False
        )
        csv.writer(file := io.StringIO(), quoting=quoting).writerows(
            [["item", "title", "tags", "note"], *rows]
        )
        return file.getvalue().encode()

    (path := tmp_path / "items.csv").write_bytes(written("folk"))
    assert corrected(path, [("a", "jazz")], tags_column="tags") == written("folk|jazz")


def test_each_tag_goes_into_its_own_column(tmp_path):
    text = "item,title,author,city\na,A,{},{}\nb,B,Paris,Rome\nc,C,Ann,Paris\n"
    (path := tmp_path / "items.csv").write_text(text.format("", ""))
    columns = ["author", "city"]
    assert corrected(path, [("a", "Paris (city)")], tags_column=columns).decode() == text.format("", "Paris")
    frame = with_tags(
        ecf.read_dataset(LIKES, pd.read_csv(path), tags_column=columns), [("a", "Paris (author)")]
    )
    assert to_csv(items_table(frame)).startswith(text.format("Paris", ""))


def test_a_workbook_comes_back_with_one_cell_changed(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on the export"])
    sheet = book.create_sheet("Items")
    for row in (
        [],
        [None, "item", "title", "tags", "price"],
        [None, "a", "A", None, "=1+1"],
        [None, "b", "B", "R&B|jazz", 2],
        [None, "c", "C", "soul", 3],
    ):
        sheet.append(row)
    sheet["D5"].font = openpyxl.styles.Font(bold=True)
    book.save(path := tmp_path / "items.xlsx")
    content = corrected(path, [("a", "R&B"), ("c", "jazz")], items_sheet="Items")
    sheet = openpyxl.load_workbook(io.BytesIO(content))["Items"]
    assert [sheet[cell].value for cell in ("D3", "E3", "D5", "E5")] == ["R&B", "=1+1", "soul|jazz", 3]
    old, new = zipfile.ZipFile(path), zipfile.ZipFile(io.BytesIO(content))
    assert sheet["D5"].font.bold and sum(old.read(name) != new.read(name) for name in old.namelist()) == 1


def test_parquet_and_json_keep_their_types(tmp_path):
    rows = [
        {"item": item, "tags": tags, "stock": 2**40}
        for item, tags in (("c", None), ("b", ["jazz", "soul"]), ("a", ["soul"]))
    ]
    pq.write_table(pa.Table.from_pylist(rows), tmp_path / "items.parquet")
    (tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, rows)))
    rows[0]["tags"], rows[2]["tags"] = ["jazz"], ["soul", "jazz"]
    pairs = [("a", "jazz"), ("c", "jazz")]
    assert pq.read_table(io.BytesIO(corrected(tmp_path / "items.parquet", pairs))) == pa.Table.from_pylist(
        rows
    )
    assert corrected(tmp_path / "items.jsonl", pairs).decode() == "\n".join(map(json.dumps, rows))


def test_the_command_prints_the_file_and_counts_tags_that_have_no_row(tmp_path, artifacts, capfdbinary):
    (path := tmp_path / "items.csv").write_bytes(b"item;tags\r\nc;jazz|soul\r\nb;soul\r\na;\r\n")
    run = ecf.train(ecf.read_dataset(LIKES, path), QUICK)
    run.save(artifacts / "shop")
    run.tag_decisions.accept([("b", "jazz"), ("only-sold", "jazz")])
    path.unlink()
    assert main(["tags", "--corrected"]) == 0
    printed = capfdbinary.readouterr()
    assert printed.out == b"item;tags\r\nc;jazz|soul\r\nb;soul|jazz\r\na;\r\n"
    assert b"has no row or column for them: 1." in printed.err
    assert run.tag_decisions.corrected_items()["tags"].tolist() == ["jazz|soul", "soul|jazz", ""]


def test_a_data_frame_comes_back_as_a_table_with_its_cells_as_typed():
    items = pd.DataFrame(
        {
            "Price": ["1", "2", "3"],
            "SKU": ["a", "b", "c"],
            "Categories": ["rock, Jazz, rare", "jazz, rock", ""],
            "Name": ["A", "B", "C"],
        }
    )
    data = with_tags(
        ecf.read_dataset(LIKES[:3], items, min_tag_items=2), [("c", "rock"), ("c", "Jazz"), ("b", "rock")]
    )
    items.loc[2, "Categories"] = "Jazz, rock"
    assert corrected_file(data).content.decode() == to_csv(items) and "a table" in corrected_remarks(data)[0]


def test_a_frame_with_a_row_for_each_tag_comes_back_with_a_row_for_each_item():
    items = pd.DataFrame({"item": ["a", "a", "b"], "genre": ["jazz", "soul", "folk"]})
    data = with_tags(ecf.read_dataset(LIKES[:2], items), [("b", "jazz")])
    assert to_csv(items_table(data)) == "item,genre\na,jazz|soul\nb,folk|jazz\n"


def test_a_variant_keeps_the_tags_that_its_blank_cell_stood_for(tmp_path):
    text = 'Handle,Title,Tags,Variant SKU\nmug,Mug,"kitchen, gift",a\nmug,,{},b\ncap,Cap,"hats, gift",c\n'
    (path := tmp_path / "items.csv").write_text(text.format(""))
    assert corrected(path, [("b", "hats")]).decode() == text.format('"gift, kitchen, hats"')
