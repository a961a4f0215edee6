import numpy as np
import pandas as pd
import pytest

from ecf_core.data.reading.options import ReadOptions
from ecf_core.data.reading.read import read_dataset
from ecf_core.errors import EcfError
from tests.data.reading_helpers import ITEMS, PAIRS, notes, pairs, problem_lines, read, refusal


def test_ids_are_text_and_never_row_numbers(tmp_path):
    data = read(tmp_path, "user,item\n2,a\n0,b\n1,c\nNA,a\n")
    assert pairs(data) == [("0", "b"), ("1", "c"), ("2", "a"), ("NA", "a")]
    assert data.user_number(2) == data.user_number("2")


def test_leading_zeros_count_and_missing_ids_are_reported(tmp_path):
    data = read(tmp_path, "user,item\nu1,007\nu1,7\nu2,\nu3,#N/A\n", "item,tags\n7,x\n")
    assert pairs(data) == [("u1", "007"), ("u1", "7")]
    assert list(data.users) == ["u1"]
    assert problem_lines(data) == {"no item id": (4, 5)}


def test_long_ids_stay_apart_and_rounded_ones_are_refused(tmp_path):
    assert len(read(tmp_path, "user,item\n9007199254740993,a\n9007199254740992,a\n").users) == 2
    assert "Line 2" in refusal(read, tmp_path, "user,item\n9.0072E+15,a\n")
    floats = pd.DataFrame({"user": [2.0**53], "item": "a"})
    assert "rounded" in refusal(read_dataset, floats, tmp_path / "items.csv")


def test_ids_that_pandas_wrote_as_floats(tmp_path):
    assert pairs(read(tmp_path, "user,item\nu1,7.0\nu2,\n", "item,tags\n7,x\n")) == [("u1", "7")]
    assert pairs(read(tmp_path, "user;item\n12,0;a\n13,0;a\n")) == [("12", "a"), ("13", "a")]
    assert pairs(read(tmp_path, "user;item\n1;a\n1,000;a\n")) == [("1", "a"), ("1,000", "a")]


def test_repeats_are_merged_and_counted(tmp_path):
    data = read(tmp_path, "user,item\nu1,a\nu1,a\nu1,b\n")
    assert data.likes.data.tolist() == [1, 1]
    assert data.items[data.events.items].tolist() == ["a", "a", "b"]
    assert [step.rows for step in data.report.steps] == [3, 3, 2]


@pytest.mark.parametrize("column", ["my_rating", "rating_x", "Stars given", "myRating"])
def test_ratings_under_an_unusual_name_are_never_passed_over(tmp_path, column):
    rows = f"user,item,{column}\nu1,a,5\nu1,b,1\n"
    assert column in refusal(read, tmp_path, rows)
    assert pairs(read(tmp_path, rows, value_column=column)) == [("u1", "a")]
    assert len(pairs(read(tmp_path, rows, value_column="none"))) == 2


def test_swapped_files_are_named_as_such(tmp_path):
    assert "swapped" in refusal(read, tmp_path, ITEMS, PAIRS)


def test_the_report_prints_as_lines(tmp_path):
    lines = str(read(tmp_path, "user,item,operating_system\nu1,a,1\n").report).splitlines()
    assert lines[1] == "rows read: 1 rows, 1 users, 1 items"
    assert "Columns of log.csv that are not used: 'operating_system'." in lines


def test_the_latest_rating_decides(tmp_path):
    data = read(tmp_path, "user,item,rating,time\nu1,a,1,9\nu1,a,5,2\nu1,b,1,3\nu1,b,5,4\n")
    assert (pairs(data), pairs(data, data.dislikes)) == ([("u1", "b")], [("u1", "a")])
    assert data.like_times.tolist() == [4]


@pytest.mark.parametrize(
    ("column", "first", "second", "options", "liked", "disliked", "said"),
    [
        ("rating", "5", "1", {}, "a", "b", "3 or more"),
        ("rating", "4,5", "2,5", {}, "a", "b", "3 or more"),
        ("rating", "5", "4", {}, "ab", "", "from 1 to 5"),
        ("rating", "9", "5", {}, "a", "b", "5.5 or more"),
        ("rating", "90", "40", {}, "a", "b", "50 or more"),
        ("rating", "1", "1", {}, "ab", "", "every rating is 1"),
        ("rating", "5", "4", {"min_rating": 4.5}, "a", "b", "4.5 or more"),
        ("rating", "5", "n/a", {}, "a", "", "3 or more"),
        ("clicked", "1", "0", {}, "a", "", "0 is no interaction"),
        ("liked", "Yes", "FALSE", {}, "a", "", "0 takes an earlier one back"),
        ("liked", "1", "-1", {}, "a", "b", "above 0"),
        ("plays", "3", "900", {}, "ab", "", "above 0"),
        ("plays", "1,234,567", "1 200", {}, "ab", "", "above 0"),
        ("quantity", "2", "-1", {}, "a", "", "above 0"),
        ("score", "5", "1", {"value_kind": "count"}, "ab", "", "above 0"),
        ("rating", "5", "1", {"value_column": "none"}, "ab", "", "every row is a like"),
    ],
)
def test_values(tmp_path, column, first, second, options, liked, disliked, said):
    data = read(tmp_path, f"user;item;{column}\nu1;a;{first}\nu1;b;{second}\n", **options)
    assert pairs(data) == [("u1", item) for item in liked]
    assert pairs(data, data.dislikes) == [("u1", item) for item in disliked]
    assert said in notes(data)


@pytest.mark.parametrize(
    ("content", "options", "parts"),
    [
        ("who,what\nu1,a\n", {}, ["'who', 'what'", "`user_column"]),
        ("user,track_id,artist_id\nu1,a,b\n", {}, ["'track_id', 'artist_id'", "`item_column"]),
        ("user,item,rating,stars\nu1,a,1,2\n", {}, ["'rating', 'stars'", "`value_column"]),
        ("user,item,score\nu1,a,7\n", {}, ["`value_kind"]),
        ("user,item,rating\nu1,a,4\nu1,b,5\nu1,c,55\n", {}, ["4 to 55", "`min_rating"]),
        ("user,item,rating\nu1,a,meh\n", {}, ["'meh' (1)", "`event_weights"]),
        ("user,item\nu1,a\n", {"min_rating": 3}, ["`value_column"]),
        ("user,item\nu1,a\n", {"user_column": "buyer"}, ["'buyer'", "'user', 'item'"]),
        ("user,item\nu1,a\n", {"user_column": "item", "item_column": "item"}, ["both name"]),
        ("user,item\nu1,a\n", {"k_core": 2}, ["rows read: 1", "2-core: 0", "`k_core"]),
        ("user,item,rating\nu1,a,2\n", {}, ["likes: 0", "`min_rating"]),
        ("user,item\n,a\n", {}, ["usable rows: 0", "no user id"]),
    ],
)
def test_what_cannot_be_settled_says_what_to_pass(tmp_path, content, options, parts):
    message = refusal(read, tmp_path, content, **options)
    assert [part for part in parts if part not in message] == []


def test_the_report_names_the_columns(tmp_path):
    data = read(tmp_path, "Shop export\nWer,Was,Note\nu1,a,5\n", user_column="wer", item_column="Was")
    assert data.name == "log"
    assert data.report.columns.items() >= {"user_column": "Wer", "item_column": "Was"}.items()
    assert "not used: 'Note'" in notes(data)


def test_k_core_repeats_until_stable(tmp_path):
    data = read(tmp_path, "user,item\nu1,a\nu1,b\nu2,a\nu2,b\nu3,b\nu3,c\n", k_core=2)
    assert (list(data.users), list(data.items)) == (["u1", "u2"], ["a", "b"])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("2024-02-01", "2024-01-13"),
        ("2024-02-01T01:00:00+01:00", "2024-01-13T00:00:00Z"),
        ("01/02/2024", "13/01/2024"),
        ("1.2.24 00:00", "13.1.24 00:00"),
        ("2/1/2024 12:00 AM", "1/13/2024 12:00 AM"),
        ("1 Feb 2024", "January 13, 2024"),
        ("1706745600", "1705104000"),
    ],
)
def test_date_spellings(tmp_path, first, second):
    data = read(tmp_path, f"user;item;date\nu1;a;{first}\nu1;b;{second}\nu1;c;\n")
    assert data.like_times.tolist() == [1706745600, 1705104000, 1705104000]


def test_an_ambiguous_day_and_month_asks(tmp_path):
    assert "`date_order" in refusal(read, tmp_path, "user,item,date\nu1,a,01/02/2024\nu1,b,02/02/2024\n")


def test_a_column_of_no_dates_stops_reading_only_if_it_was_named(tmp_path):
    content = "user,item,date\nu1,a,soon\nu1,b,later\n"
    data = read(tmp_path, content)
    assert data.like_times is None
    assert "not a date" in notes(data)
    assert "Line 2" in refusal(read, tmp_path, content, time_column="date")


@pytest.mark.parametrize(("order", "latest"), [("day-first", 0), ("month-first", 1)])
def test_date_order_settles_it(tmp_path, order, latest):
    data = read(tmp_path, "user,item,date\nu1,a,01/02/2024\nu1,b,02/01/2024\n", date_order=order)
    assert data.like_times.argmax() == latest


@pytest.mark.parametrize(
    ("options", "part"),
    [
        ({"k_core": -1}, "`k_core"),
        ({"min_rating": float("nan")}, "`min_rating"),
        ({"encoding": "zip"}, "`encoding"),
        ({"separator": '"'}, "`separator"),
        ({"user_colum": "x"}, "'user_column'"),
    ],
)
def test_invalid_options(options, part):
    assert part in refusal(ReadOptions, **options)


@pytest.mark.parametrize("top", [3, 7])
def test_many_ratings_on_an_unusual_scale_ask_for_the_threshold(top):
    likes = pd.DataFrame({"user": range(210), "item": "a", "rating": np.arange(210) % top + 1})
    with pytest.raises(EcfError, match="`min_rating"):
        read_dataset(likes, pd.DataFrame({"item": ["a"], "tags": ["x"]}))
