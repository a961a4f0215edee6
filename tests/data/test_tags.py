"""Which columns give tags, the tags that are derived, and an editor's choices."""

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.data.reading.read import read_dataset
from ecf_core.data.tag_edits import retagged
from ecf_core.jobs.data_source import DataSource
from tests.data.reading_helpers import notes, read, refusal, tags, write
from tests.made_up import QUICK, planted_tables


def of_items(options=None, **columns):
    items = pd.DataFrame(columns).assign(item=lambda rows: rows.index.map("{:03}".format))
    return read_dataset(items[["item"]].assign(user="u"), items, **options or {})


@pytest.mark.parametrize(
    ("cells", "first"),
    [
        (["[['Books', 'Art'], ['Gifts']]", "[]"], ["Art", "Books", "Gifts"]),
        (['c("Easy", "Vegan")', '"Easy"', "NA"], ["Easy", "Vegan"]),
        (["{'Indie': 120, 'Action': 40}"], ["Action", "Indie"]),
        (["[('rock', 100), ('pop', 3)]", "set()"], ["pop", "rock"]),
        (["rock:100|pop:3", "jazz:5"], ["pop", "rock"]),
        (["Women/Tops", "Men/Tops"], ["Tops", "Women"]),
        (["AC/DC", "rock", "pop"], ["AC/DC"]),
        (['{"/m/01": "Drama"}'], ["Drama"]),
        (["Home > Cups\\, Mugs, Gifts", "Home"], ["Cups, Mugs", "Gifts", "Home"]),
        (["爵士\uff0c蓝调", "爵士、民谣"], ["爵士", "蓝调"]),
        (["folk, AC|DC", "jazz, pop", "folk, pop"], ["AC|DC", "folk"]),
        (["stephen-king|Comedies", "Stephen King|comedy", "Stephen King|comedy"], ["Stephen King", "comedy"]),
    ],
)
def test_lists_in_a_cell(cells, first):
    data = of_items(tags=cells)
    assert data.tag_lists[0] == first
    assert not any(mark in tag for tag in data.tags for mark in "[]\"'") and "NA" not in data.tags


def test_tags_split_at_spaces_or_spread_over_numbered_columns():
    assert of_items(**{"genre:token_seq": ["Comedy Drama"]}).tag_lists == [["Comedy", "Drama"]]
    data = of_items(genre1=["jazz", "folk"], genre2=["folk", ""])
    assert data.tag_lists == [["folk", "jazz"], ["folk"]]
    assert not data.tag_column("folk").one_value


def test_columns_that_describe_items_are_chosen_and_reported():
    data = of_items(
        brand=["Acme, Inc.", "Zenith"] * 10,
        finish=["matt", "matt", "gloss", "gloss"] * 5,
        authors=["Ann Lee, Bo Chan", "Bo Chan"] * 10,
        supplier_id=["s1", "s2"] * 10,
        photo=["https://example.com/1.jpg", "https://example.com/2.jpg"] * 10,
        grams=[100, 200] * 10,
        blurb=[f"Number {n}" for n in range(20)],
    )
    assert list(data.tags) == ["Acme, Inc.", "Ann Lee", "Bo Chan", "Zenith", "gloss", "matt"]
    assert [data.tag_column(tag).one_value for tag in ("Zenith", "Bo Chan")] == [True, False]
    assert "under 'brand', 'finish', 'authors' (split at ',')" in notes(data)
    assert {"photo", "grams"} <= set(data.other_columns)


def test_the_author_paris_is_not_the_city():
    columns = {"author": ["Paris", "Ann Lee"], "city": ["Rome", "Paris"], "tags": ["x", "ann-lee"]}
    data = of_items({"tags_column": list(columns)}, **columns)
    assert data.tag_lists == [["Paris (author)", "Rome", "x"], ["Ann Lee", "Paris (city)"]]
    assert data.tag_as_typed("Paris (city)") == "Paris"


def test_derived_tags_serve_labels_and_not_filters():
    titles = ["Star Trek: The Film (1979)", "Star Trek 2 (1982)", "The War of 2 Roses (1989)", "War Roses"]
    data = of_items(title=titles, tags=["x", "x", "x", "War"], price=["$3.50", "4", "1,200", ""])
    assert data.label_tags.lists == [
        ["1970s", "price 2-5", "star trek", "x"],
        ["1980s", "price 2-5", "star trek", "x"],
        ["1980s", "price 1,000-2,000", "roses", "x"],
        ["War", "roses"],
    ]
    assert list(data.tags) == ["War", "x"]
    assert list(of_items({"no_derived_tags": True}, title=titles).label_tags.names) == []


def test_years_that_lie_close_together_become_shorter_spans():
    assert set(of_items(year=2010 + np.arange(60) % 10).label_tags.names) == {"2010-2014", "2015-2019"}
    assert of_items(release_date=["01-Jan-1995", "1813"]).label_tags.lists == [["1990s"], ["19th century"]]


def test_one_file_gives_the_commonest_title_and_the_items_own_columns():
    users, items = np.divmod(np.arange(120), 6)
    rows = pd.DataFrame({"customer": users, "sku": items, "country": np.where(users % 2, "UK", "Eire")})
    rows = rows.assign(
        description=[f"Lunch bag {'abcdef'[n]}" for n in items], range=np.where(items % 2, "Home", "Kids")
    )
    rows.loc[0, "description"], rows.loc[1, "description"] = "?", "Damaged"
    data = read_dataset(rows)
    assert (list(data.titles[:2]), list(data.tags)) == (["Lunch bag a", "Lunch bag b"], ["Home", "Kids"])
    assert "lunch bag" in data.label_tags.names
    assert list(read_dataset(rows, rows).other_columns) == []
    named = read_dataset(rows, pd.DataFrame({"sku": range(6), "tags": "x"}), tags_column=["tags", "range"])
    assert (named.titles[0], named.tag_lists[0]) == ("Lunch bag a", ["Kids", "x"])


def test_edits_hide_and_merge_and_can_be_undone(tmp_path):
    data = read(tmp_path, tag_edits=write(tmp_path / "edits.csv", "tag,becomes\nROCK,\njazz,folk\nsoul,\n"))
    assert tags(data) == {"a": ["folk"], "b": ["rock"], "c": ["folk"]}
    assert list(data.label_tags.names) == ["folk"]
    assert data.tag_number("jazz") == data.tag_number("folk")
    assert "match no tag" in notes(data)
    undone = retagged(data, tag_edits={"jazz": "jazz"})
    assert list(undone.label_tags.names) == ["folk", "jazz"]
    assert "into each other" in refusal(retagged, data, tag_edits={"folk": "jazz"})
    assert "`k_core`" in refusal(retagged, data, k_core=2)


def test_edits_last_through_retraining(planted, tmp_path):
    ecf.train(retagged(planted, tag_edits={"jazz": None}), QUICK).save(tmp_path / "first")
    data = DataSource(run=str(tmp_path / "first"), options={"tag_edits": {"folk": "acoustic"}}).read()
    shown = {tag for label in ecf.train(data, QUICK).forest.labels for tag in label}
    assert "acoustic" in shown
    assert not shown & {"jazz", "folk"}


def test_with_no_tags_and_no_titles_it_still_recommends(tmp_path):
    ecf.train(read_dataset(planted_tables()[0]), QUICK).save(tmp_path / "run")
    run = ecf.load(tmp_path / "run")
    assert len(run.recommend(user="u0", k=3)) == 3
    assert all(any(item in name for item in run.data.items) for name in run.clusters()["name"])
