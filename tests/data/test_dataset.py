import numpy as np
import pandas as pd
import pytest

from ecf_core.data.reading.read import read_dataset
from ecf_core.data.tag_set import tag_key
from ecf_core.store.data_files import read_data, write_data

ITEMS = pd.DataFrame({"item": list("wxyz"), "tags": ["p", "p|q", "q", ""]})


def dataset(rows):
    return read_dataset(pd.DataFrame(rows, columns=["user", "item", "time"]), ITEMS)


def test_a_basket_shares_its_recency_rank():
    data = dataset([("a", "w", 5), ("a", "x", 9), ("a", "y", 9), ("a", "z", 1), ("b", "x", 2)])
    assert data.histories.toarray().tolist() == [[3, 1, 1, 4], [0, 1, 0, 0]]
    assert data.without_times().histories.toarray().tolist() == [[1, 1, 1, 1], [0, 1, 0, 0]]
    assert not data.dated


def test_keeping_some_events_keeps_every_user_and_item():
    data = dataset([("a", "w", 1.7e9), ("a", "x", 1.8e9), ("b", "x", 1.8e9)])
    early = data.keeping(data.events.times < 1.75e9)
    assert early.histories.toarray().tolist() == [[1, 0, 0, 0], [0, 0, 0, 0]]
    assert early.dated
    assert not data.keeping(np.zeros(3, bool)).histories.nnz


def test_a_stored_data_set_comes_back_and_exports_its_label_tags(tmp_path):
    data = dataset([("a", "w", 1.7e9), ("a", "x", 1.8e9), ("a", "x", 1.6e9)])
    write_data(data, tmp_path)
    again = read_data(tmp_path, data.name)
    assert (again.fingerprint, again.dated, again.report) == (data.fingerprint, True, data.report)
    assert pd.read_parquet(tmp_path / "item_tags.parquet").to_numpy().tolist() == [
        [item, tag, "tags"] for item, tag in ["wp", "xp", "xq", "yq"]
    ]


@pytest.mark.parametrize(
    "spellings",
    [
        "stephen-king,Stephen King",
        "sci-fi,SciFi",
        "comedy,Comedies",
        "movie,movies",
        "dress,dresses",
        "box,boxes",
    ],
)
def test_spellings_of_one_tag(spellings):
    assert len(set(map(tag_key, spellings.split(",")))) == 1


def test_different_tags_stay_apart():
    tags = [
        "blue",
        "blues",
        "new",
        "news",
        "1-2",
        "12",
        "C",
        "C++",
        "C#",
        "80",
        "80s",
        "A",
        "A-",
        "bus",
        "bu",
    ]
    assert len(set(map(tag_key, tags))) == len(tags)
