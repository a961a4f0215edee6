"""Which rows are likes: ratings under any name, events in words, and rows that take a like back."""

import numpy as np
import pandas as pd
import pytest

from ecf_core.data.reading.read import read_dataset
from tests.data.reading_helpers import notes, pairs, problem_lines, question, read, refusal


def of_one_user(column, rows, **options):
    """`rows` is items and cells in order of time, as in "a:5 b:1"."""
    frame = pd.DataFrame([row.split(":") for row in rows.split()], columns=["item", column])
    data = read_dataset(frame.assign(user="u", time=range(len(frame))), **options)
    return ["".join(item for _, item in pairs(data, array)) for array in (data.likes, data.dislikes)]


@pytest.mark.parametrize(
    ("header", "high", "low", "column"),
    [
        ("overall", "5.0", "1.0", "overall"),
        ("event_type,event_value", "rating,5", "rating,1", "event_value"),
        ("quantity,my_rating", "1,5", "2,1", "my_rating"),
        ("gefällt", "ja", "nein", "gefällt"),
        ("percent", "90%", "10%", "percent"),
        ("оценка", "5", "1", "оценка"),
        ("would_return_to", "5", "2", "would_return_to"),
    ],
)
def test_a_column_of_opinions_under_any_name_asks(tmp_path, header, high, low, column):
    rows = f"user,item,{header}\nu1,a,{high}\nu1,b,{low}\n"
    option, choices = question(read, tmp_path, rows)
    assert (option, choices[0]) == ("value_column", column)
    assert pairs(read(tmp_path, rows, value_column=column, value_kind="rating")) == [("u1", "a")]
    assert len(pairs(read(tmp_path, rows, value_column=choices[-1]))) == 2


def test_refunds_in_a_column_of_money_ask(tmp_path):
    rows = "user,item,amount\nu1,a,19.99\nu1,a,-19.99\nu1,b,25.50\n"
    assert question(read, tmp_path, rows)[1][0] == "amount"
    assert pairs(read(tmp_path, rows, value_column="amount")) == [("u1", "b")]


def test_without_a_header_ratings_ask_and_times_are_found(tmp_path):
    rows, ids = "1,a,5,1700000000\n1,b,1,1700000001\n", {"user_column": 1, "item_column": 2}
    assert question(read, tmp_path, rows, **ids)[1][0] == "3"
    data = read(tmp_path, rows, **ids, value_column=3, value_kind="rating")
    assert (pairs(data), data.dated) == ([("1", "a")], True)


def test_small_numbers_that_describe_the_user_or_the_item_are_no_opinions():
    users, items = np.divmod(np.arange(100), 10)
    assert (
        read_dataset(
            pd.DataFrame({"user": users, "item": items, "tier": users % 3, "new": items % 2})
        ).likes.nnz
        == 100
    )


@pytest.mark.parametrize(
    ("column", "rows", "liked", "disliked"),
    [
        ("event_type", "a:like b:dislike c:thumbs_down d:Purchase", "ad", "bc"),
        ("feedback", "a:like b:dislike", "a", "b"),
        ("what", "a:bought b:bought b:returned c:impression", "a", ""),
        ("event", "a:buy a:return a:view b:buy b:return b:buy c:like c:unlike", "b", ""),
        ("is_returned", "a:no b:yes", "a", ""),
        ("cancelled_at", "a: b:2024-01-09", "a", ""),
        ("rating", "a:4/5 b:★☆☆☆☆", "a", "b"),
        ("liked", "a:1 a:0 b:1 c:0 c:1", "bc", ""),
        ("clicked", "a:1 a:0", "a", ""),
        ("quantity", "a:6 a:-6 b:6 b:-2 c:3 c:3 c:-3 d:-5 d:6 d:-2 e:-1", "bcd", ""),
        ("rating", "a:0 b:0 c:0 d:10 e:6 f:3", "de", "f"),
        ("rating", "a:-1 b:-1 c:9 d:2", "c", "d"),
        ("rating", "a:0 b:1 c:1 d:5", "d", "abc"),
    ],
)
def test_what_rows_come_to(column, rows, liked, disliked):
    assert of_one_user(column, rows) == [liked, disliked]


def test_a_rating_that_means_not_rated_is_reported_and_can_be_overruled(tmp_path):
    rows = "user,item,rating\nu1,a,0\nu2,a,0\nu1,b,9\n"
    assert "read as not rated" in notes(read(tmp_path, rows))
    assert read(tmp_path, rows, unrated="none").dislikes.nnz == 2


def test_unknown_events_are_listed_with_their_counts_and_get_weights(tmp_path):
    rows = "user,item,action\nu1,a,peek\nu2,a,peek\nu1,b,purchase\nu1,c,cart\nu2,c,meh\n"
    assert "'peek' (2), 'meh' (1)" in refusal(read, tmp_path, rows)
    data = read(tmp_path, rows, event_weights="peek=0.1,meh=dislike")
    assert data.events.weights.tolist() == pytest.approx([0.1, 1, 0.5, 0.1])
    assert pairs(data, data.dislikes) == [("u2", "c")]
    assert "`event_weights`" in refusal(read, tmp_path, rows, event_weights="peek=lots")


def test_a_purchase_without_a_rating_is_a_like_and_a_return_beats_a_rating(tmp_path):
    rows = "user,item,quantity,rating\nu1,a,1,\nu1,b,1,1\nu1,c,1,5\nu1,c,-1,5\n"
    assert pairs(read(tmp_path, rows)) == [("u1", "a")]


def test_one_bad_date_costs_only_its_own_row(tmp_path):
    rows = (
        "user,item,rating,date\nu1,a,5,2024-01-01\nu1,a,1,2024-03-01\nu2,b,5,0000-00-00\nu2,c,5,9999-12-31\n"
    )
    data = read(tmp_path, rows)
    assert pairs(data) == [("u2", "b"), ("u2", "c")]
    assert list(problem_lines(data).values()) == [(4, 5)]


@pytest.mark.parametrize(
    ("header", "cells"),
    [
        ("ts", ["1706745600000", "1705104000000"]),
        ("unixReviewTime", ["1706745600", "1705104000"]),
        ("date", ["20240201", "20240113"]),
        ("order_date", ["45323", "45304"]),
        ("when", ["2024-02-01", "2024-01-13"]),
    ],
)
def test_dates_in_any_unit_become_seconds(tmp_path, header, cells):
    data = read(tmp_path, "user,item,{}\nu1,a,{}\nu1,b,{}\n".format(header, *cells))
    assert (data.dated, data.like_times.tolist()) == (True, [1706745600, 1705104000])


def test_a_time_of_day_in_its_own_column_is_added(tmp_path):
    data = read(tmp_path, "user,item,date,time\nu1,a,2024-01-13,10:30\nu1,b,2024-01-13,09:00\n")
    assert data.histories.data.tolist() == [1, 2]


def test_repeats_keep_their_orders(tmp_path):
    events = read(tmp_path, "invoice,user,item\n7,u1,a\n7,u1,b\n8,u1,a\n").events
    assert sorted(np.unique(events.baskets, return_counts=True)[1]) == [1, 2]
