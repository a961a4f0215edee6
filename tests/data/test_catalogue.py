import pytest

from tests.data.reading_helpers import notes, read, refusal, tags


@pytest.mark.parametrize(
    "items",
    [
        "item,tags\na,jazz|folk\n",
        'item,genres\na,"jazz, folk"\n',
        "item,tags\na,jazz; folk;\n",
        "item,tags\na,\"['jazz','folk']\"\n",
        "item,tags\na,['jazz' 'folk']\n",
        'item,tags\na,"[""jazz"", ""f\\u006flk""]"\n',
        'item,tags\na,"{jazz,folk}"\n',
        "id,genres\na,\"[{'id': 1, 'name': 'jazz'}, {'id': 2, 'name': 'folk'}]\"\nb,[]\n",
        "item,tag\na,jazz\na,folk\na,jazz\n",
        "item,jazz,folk,rock,year\na,1,1,0,1999\nb,0,,0,2001\n",
        "item,tags\na,jazz|folk\nb,(no genres listed)\n",
    ],
)
def test_the_usual_forms_give_the_same_two_tags(tmp_path, items):
    data = read(tmp_path, items=items)
    assert tags(data) == {"a": ["folk", "jazz"]}
    assert list(data.tags) == ["folk", "jazz"]


def test_the_commonest_spelling_wins(tmp_path):
    data = read(tmp_path, items="item,tags\na,Jazz |None\nb,jazz\nc,jazz\n")
    assert tags(data) == {"a": ["None", "jazz"], "b": ["jazz"], "c": ["jazz"]}


def test_one_separator_serves_a_column(tmp_path):
    assert tags(read(tmp_path, items='item,tags\na,"Food, Drink"\nb,x|y\n'))["a"] == ["Food, Drink"]
    mixed = 'item,tags\na,"Food, Drink; Toys"\n'
    assert "`tag_separator" in refusal(read, tmp_path, items=mixed)
    assert tags(read(tmp_path, items=mixed, tag_separator=";")) == {"a": ["Food, Drink", "Toys"]}


def test_incomplete_items_are_kept_and_counted(tmp_path):
    data = read(tmp_path, "user,item\nu1,a\nu1,z\n", "item,title,tags,price\nb,B,x,01.50\na,,,2\n")
    assert (list(data.items), list(data.titles)) == (["a", "b", "z"], ["a", "B", "z"])
    assert data.other_columns.to_dict("list") == {"price": ["2", "01.50", ""]}
    for lack, count in (("row in items.csv", 1), ("title", 2), ("tags", 2), ("interactions", 1)):
        assert f"no {lack}, which are kept: {count}" in notes(data)


def test_titles_stay_as_typed(tmp_path):
    titles = ["![x](http://localhost:9/x.png) <b>$a$</b> :red[y]", "=1+1"]
    assert list(read(tmp_path, items="item,title,tags\na,{},x\nb,{},x\n".format(*titles)).titles) == titles


def test_ids_that_match_nothing_show_both_sides(tmp_path):
    message = refusal(read, tmp_path, items="item,tags\nSKU-1,x\n")
    assert "'a', 'b'" in message
    assert "'SKU-1'" in message


def test_rare_tags_can_be_left_out(tmp_path):
    assert list(read(tmp_path, min_tag_items=2).tags) == ["folk"]
    assert read(tmp_path, min_tag_items=3).tags.empty


def test_forty_thousand_tags(tmp_path):
    rows = (f"{item}," + "|".join(f"t{item}-{n}" for n in range(20)) for item in ["a", *range(1999)])
    assert read(tmp_path, items="item,tags\n" + "\n".join(rows)).item_tags.shape == (2001, 40_000)
