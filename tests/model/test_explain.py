import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ecf_core as ecf
from ecf_core.model.explain import explain
from ecf_core.model.query import make_query
from tests.made_up import MOODS, STYLES

items = st.builds("{}-{}".format, st.sampled_from(STYLES), st.integers(0, 19))
histories = st.lists(items, min_size=1, max_size=15, unique=True)
factors = st.dictionaries(st.integers(0, 23), st.sampled_from([0, 0.4, 3]), max_size=4)
rules = st.sampled_from(["mean_relu", "sum_sigmoid"])


def with_rule(run, rule):
    return replace(run, model=replace(run.model, forest=replace(run.forest, user_rule=rule)))


def test_a_worked_example(tiny):
    # Ann's mean votes are 2, 0.5 and 0.25, and she keeps the best two. D's weights are 4, 0.5 and 1.
    found = explain(make_query(tiny, "ann"), tiny.data.item_number("d"))
    assert (found.score, found.rank) == (8.25, 1)
    assert found.paths[["cluster", "user_weight", "item_weight", "contribution"]].to_numpy().tolist() == [
        [0, 2, 4, 8],
        [1, 0.5, 0.5, 0.25],
    ]
    parts = found.history[["cluster", "item", "part"]].to_numpy().tolist()
    assert parts == [[0, "a", 1.5], [0, "b", 0.5], [1, "b", 1], [1, "a", -0.5]]
    assert found.score_by_history_item()["part"].tolist() == [5.75, 2.5]
    assert found.lacking["cluster"].tolist() == [2]
    assert found.sentence == "Liking “A” and “B” points to a taste for jazz."


@given(histories, factors, rules)
def test_paths_add_up_to_the_served_score(run, history, factors, rule):
    run, steering = with_rule(run, rule), ecf.Steering(clusters=factors)
    for row in run.recommend(history=history, k=3, steering=steering).itertuples():
        found = run.explain(history=history, item=row.item, steering=steering)
        assert (found.score, found.rank, found.sentence) == (row.score, row.rank, row.reason)
        assert found.paths["contribution"].sum() == pytest.approx(row.score, rel=1e-12)
        np.testing.assert_allclose(
            found.paths["user_weight"] * found.paths["item_weight"], found.paths["contribution"]
        )


@given(histories, items, factors, rules)
def test_history_parts_add_up_to_each_user_weight(run, history, item, factors, rule):
    found = with_rule(run, rule).explain(history=history, item=item, steering=ecf.Steering(clusters=factors))
    sums = found.history.groupby("cluster")["part"].sum()
    np.testing.assert_allclose(sums[found.paths["cluster"]], found.paths["user_weight"], rtol=1e-9)
    assert found.score_by_history_item()["part"].sum() == pytest.approx(found.score)
    assert set(found.history["item"]) <= set(history)


@given(histories)
def test_a_reason_names_only_the_items_tags_and_the_users_likes(run, history):
    titles = {run.model.titles[run.data.item_number(item)] for item in history}
    for row in run.recommend(history=history).query("score > 0").itertuples():
        assert {*re.findall("“(.*?)”", row.reason)} and {*re.findall("“(.*?)”", row.reason)} <= titles
        named = {tag for tag in STYLES + MOODS if tag in row.reason}
        assert named <= set(run.data.tag_lists[run.data.item_number(row.item)])


def test_an_item_that_would_not_be_listed_says_why(run):
    seen = run.explain(history=["jazz-1"], item="jazz-1")
    denied = run.explain(history=["jazz-1"], item="jazz-2", steering=ecf.Steering(deny=["jazz-2"]))
    assert (seen.rank, seen.left_out) == (None, "already in the history")
    assert (denied.rank, denied.left_out) == (None, "ruled out by the steering")


def test_an_explanation_turns_into_json_even_with_no_path(run):
    whole = json.loads(json.dumps(run.explain(history=["jazz-1"], item="jazz-2").to_dict()))
    assert whole["paths"][0]["history"][0]["item"] == "jazz-1"
    assert json.loads(json.dumps(run.explain(history=[], item="jazz-2").to_dict()))["paths"] == []
