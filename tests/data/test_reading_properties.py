import csv
import io

import pandas as pd
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from ecf_core.data.reading.read import read_dataset
from ecf_core.errors import EcfError
from tests.data.reading_helpers import pairs, read, tags

quick = settings(derandomize=True, max_examples=30, deadline=None, database=None, phases=[Phase.generate])
texts = st.text("ab07é ,;|'\"", min_size=1, max_size=5).map(str.strip).filter(bool)
tag_lists = st.lists(st.sampled_from(["jazz", "folk", "hip hop", "é", "x", "y"]), min_size=1, unique=True)


def as_csv(rows, separator=",", line_end="\n") -> str:
    file = io.StringIO()
    csv.writer(file, delimiter=separator, lineterminator=line_end).writerows(rows)
    return file.getvalue()


@quick
@given(
    rows=st.lists(st.tuples(texts, texts, texts, tag_lists), min_size=1, unique_by=lambda row: row[1]),
    separator=st.sampled_from(",;\t"),
    joiner=st.sampled_from(["|", ", "]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    above=st.sampled_from([[], [["Export"], []]]),
)
def test_what_is_written_is_read(tmp_path_factory, rows, separator, joiner, line_end, encoding, above):
    log = [("user", "item"), *(row[:2] for row in rows)]
    items = [("item", "title", "tags"), *((item, title, joiner.join(t)) for _, item, title, t in rows)]
    files = (as_csv(above + table, separator, line_end).encode(encoding) for table in (log, items))
    data = read(tmp_path_factory.mktemp("files"), *files)
    assert pairs(data) == sorted(log[1:])
    assert dict(zip(data.items, data.titles, strict=True)) == {row[1]: row[2] for row in rows}
    assert tags(data) == {row[1]: sorted(row[3]) for row in rows}


@quick
@given(
    log=st.lists(st.tuples(*map(st.sampled_from, ["uvw", "abc", [1, 5], [1, 2, 3]]))),
    items=st.lists(st.tuples(*map(st.sampled_from, ["abd", ["", "P", "Q"], ["x", "X", "y|X"], "12"]))),
    random=st.randoms(),
)
def test_row_order_changes_nothing(log, items, random):
    log, items = [("z", "a", 5, 0), *log], [("a", "", "y", ""), *items]
    results = []
    for _ in range(2):
        data = read_dataset(
            pd.DataFrame(random.sample(log, len(log)), columns=["user", "item", "rating", "time"]),
            pd.DataFrame(random.sample(items, len(items)), columns=["item", "title", "tags", "price"]),
            catalogue_item_column="item",
        )
        results.append((data.fingerprint, list(data.titles), data.other_columns.to_dict()))
    assert results[0] == results[1]
    latest = {(u, i): (time, rating) for u, i, rating, time in sorted(log, key=lambda r: (r[3], r[2]))}
    assert pairs(data) == sorted(pair for pair, (_, rating) in latest.items() if rating == 5)
    assert pairs(data, data.dislikes) == sorted(pair for pair, (_, rating) in latest.items() if rating == 1)
    if data.like_times is not None:
        assert data.like_times.tolist() == [latest[pair][0] for pair in pairs(data)]


@quick
@given(
    header=st.sampled_from([b"", b"user,item\nu,a\n", b"user,item,rating,date\nu,a,5,\n"]),
    rest=st.binary(max_size=30) | st.text('ua15,;"/-.\\\n\r\0 ', max_size=40).map(str.encode),
)
def test_any_bytes_give_a_data_set_or_one_line(tmp_path_factory, header, rest):
    try:
        data = read(tmp_path_factory.mktemp("files"), header + rest)
    except EcfError as error:
        assert "\n" not in str(error)
    else:
        assert ((data.likes + data.dislikes).sum(axis=1) > 0).all()
