import json
import math
from dataclasses import replace
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.model.explain import explain
from ecf_core.model.forest import Forest
from ecf_core.model.query import make_query
from ecf_core.model.recommender import Recommender
from tests.made_up import STYLES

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
    assert found.sentence == "Because of “A” and “B”, also tagged jazz."


@given(histories, factors, rules)
def test_paths_add_up_to_the_served_score(run, history, factors, rule):
    run, steering = with_rule(run, rule), ecf.Steering(clusters=factors)
    for row in run.recommend(history=history, k=3, steering=steering).itertuples():
        found = run.explain(history=history, item=row.item, steering=steering)
        assert (found.score, found.rank, found.sentence) == (row.score, row.rank, row.reason)
        assert found.paths["contribution"].sum() == pytest.approx(row.score, rel=1e-12)


@given(histories, items, st.sampled_from([0.5, 0.0]))
def test_a_path_is_what_the_score_loses_when_its_cluster_is_turned_down(run, history, item, factor):
    whole = run.explain(history=history, item=item)
    for path in whole.paths.head(2).itertuples():
        steered = run.explain(history=history, item=item, steering={"clusters": {path.cluster: factor}})
        assert whole.score - steered.score == pytest.approx((1 - factor) * path.contribution)


@given(histories, items)
def test_a_likes_part_is_what_the_others_lack_without_it(run, history, item):
    """A user weight is a mean, so one like's part follows from the weights with and without that like."""
    found, rest = run.explain(history=history, item=item), run.profile(history=history[1:]).clusters
    paths = found.paths.merge(rest, on="cluster").merge(found.history.query("item == @history[0]"))
    others = paths["weight"] * (len(history) - 1) / len(history)
    np.testing.assert_allclose(paths["part"], paths["user_weight"] - others, atol=1e-5)


@given(histories, items, rules, st.sampled_from([1, 1.37]), st.sampled_from([1, 3, None]))
def test_printed_numbers_are_true_and_multiply_out_and_add_up(run, history, item, rule, boost, most):
    steering = {"boost_items": {item: boost}, "repeats": True}
    found = with_rule(run, rule).explain(history=history, item=item, steering=steering)
    shown = found.printed(most, most)
    score = Decimal(shown.score)
    unit = 10.0 ** score.as_tuple().exponent
    assert float(score) == pytest.approx(found.score, rel=0.005)
    assert sum(map(Decimal, shown.paths["contribution"])) == sum(map(Decimal, shown.likes["part"])) == score
    paths = shown.paths.dropna(subset="cluster").to_numpy()
    for (_, _, *factors, product), true in zip(paths, found.paths.itertuples(), strict=False):
        assert math.prod(map(Decimal, factors)).quantize(score, ROUND_HALF_UP) == Decimal(product)
        assert float(factors[0]) == pytest.approx(true.user_weight, rel=0.005)
        assert float(product) == pytest.approx(true.contribution, abs=unit)
    parts = found.score_by_history_item()["part"][:most].tolist()
    assert shown.likes["part"][: len(parts)].astype(float).tolist() == pytest.approx(parts, abs=unit)


def test_tied_items_have_one_order_in_lists_and_explanations(run):
    alike = np.ones((len(run.data.items), 1), np.float32)
    forest = Forest.from_tables(csr_array(alike), alike, [[]], 1, 1, "mean_relu")
    tied = Recommender(model=replace(run.model, forest=forest, atlas=run.model.atlas[:1]))
    expected = [item for item in run.data.items if item != "folk-1"][:10]
    assert tied.recommend(history=["folk-1"])["item"].tolist() == expected
    assert tied.similar_all(reasons=False).query("of == 'folk-1'")["item"].tolist() == expected
    assert [tied.explain(history=["folk-1"], item=item).rank for item in expected] == list(range(1, 11))


def test_an_item_that_would_not_be_listed_says_why(run):
    seen = run.explain(history=["jazz-1"], item="jazz-1")
    denied = run.explain(history=["jazz-1"], item="jazz-2", steering=ecf.Steering(deny=["jazz-2"]))
    assert (seen.rank, seen.left_out) == (None, "already in the history")
    assert (denied.rank, denied.left_out) == (None, "ruled out by the steering")


def test_an_explanation_turns_into_json_even_with_no_path(run):
    whole = json.loads(json.dumps(run.explain(history=["jazz-1"], item="jazz-2").to_dict()))
    assert whole["paths"][0]["history"][0]["item"] == "jazz-1"
    assert json.loads(json.dumps(run.explain(history=[], item="jazz-2").to_dict()))["paths"] == []
