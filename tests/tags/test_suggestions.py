import re

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import ecf_core as ecf
from ecf_core.tags import blend, signals
from ecf_core.tags.evidence import find_evidence
from tests.made_up import QUICK, dataset, planted_tables


@pytest.fixture(scope="module")
def gappy():
    """jazz-0 has lost its style, and folk-0 has no tag at all."""
    likes, items = planted_tables()
    items.loc[0, "tags"], items.loc[20, "tags"] = "calm", ""
    return ecf.train(ecf.read_dataset(likes, items), QUICK)


def test_planted_gaps_are_their_items_first_suggestions(gappy):
    assert gappy.missing_tags("jazz-0")["tag"][0] == "jazz"
    assert gappy.missing_tags("folk-0")["tag"][0] == "folk"
    assert ("jazz-0", "jazz") in gappy.missing_tags()[["item", "tag"]][:3].itertuples(index=False, name=None)


def test_suggestions_are_lacking_tags_in_order_of_confidence(gappy):
    table = gappy.missing_tags()
    assert table["confidence"].is_monotonic_decreasing and table["confidence"].between(0, 1).all()
    assert not any(
        row.tag in gappy.data.tag_lists[gappy.data.item_number(row.item)] for row in table.itertuples()
    )
    assert set(gappy.missing_tags(tag="JAZZ")["tag"]) == {"jazz"}
    assert len(gappy.missing_tags(min_confidence=0.1)) == (table["confidence"] >= 0.1).sum()


def test_evidence_is_other_members_that_have_the_tag(gappy):
    data, weights = gappy.data, gappy.forest.item_weights.toarray()
    for row in gappy.suggest_tags().table.head(100).itertuples():
        assert row.item not in row.fellows
        assert all(
            data.item_tags[fellow, row.tag] and weights[fellow] @ weights[row.item] for fellow in row.fellows
        )
        assert weights[row.item, row.clusters].all()
    assert re.match(
        r"Items in its clusters with this tag: “Record \d+”.* of “jazz",
        gappy.missing_tags("jazz-0")["evidence"][0],
    )


def test_evidence_on_a_worked_example(tiny):
    # Without d itself, soul is on half of cluster 0's weight and on all of cluster 1's.
    found = find_evidence(tiny, np.array([3]), np.array([tiny.data.tag_number("soul")])).iloc[0]
    assert (found["clusters"], found["shares"], found["fellows"]) == ([0, 1], [0.5, 1.0], [1, 2])


def test_the_trial_forests_never_see_the_hidden_tags(run):
    fitted_on = []

    def refit(data, round_number):
        fitted_on.append(data.item_tags.nnz)
        return run.forest

    _, trial = blend.rank_missing_tags(run.data, run.forest, refit)
    assert fitted_on == [240 - 24] * blend.ROUNDS
    assert trial["made"].is_monotonic_decreasing
    assert trial["recall"][0] == 1 and trial["right"][0] == 24 * blend.ROUNDS


def test_the_regression_leaves_the_item_and_the_tag_out():
    random = np.random.default_rng(0)
    has_tag, audience = (random.random((30, 4)) < 0.4) * 1.0, random.normal(size=(30, 3))
    inputs = np.hstack([has_tag, 2 * audience])
    inputs -= inputs.mean(0)
    by_hand = (
        Ridge(signals.RIDGE, fit_intercept=False).fit(inputs[1:, 1:], inputs[1:, 0]).predict(inputs[:1, 1:])
    )
    assert signals._regressed_tags(has_tag, audience)[0, 0] == pytest.approx(
        by_hand[0] + has_tag[:, 0].mean()
    )


def test_a_saved_run_keeps_its_suggestions(saved):
    first = saved.missing_tags()
    reopened = ecf.load(saved.folder)
    assert reopened.ready_suggestions().trial.equals(saved.suggestions.trial)
    assert reopened.missing_tags().equals(first)
    (saved.folder / "tag_suggestions.parquet").write_bytes(b"spoilt")
    assert ecf.load(saved.folder).missing_tags().equals(first)


def test_a_run_by_the_papers_recipe_gets_suggestions_too(gappy):
    paper = ecf.train(gappy.data, QUICK.changed(recipe="paper", top_m=2, top_n=2, epochs=2))
    assert paper.missing_tags("jazz-0")["tag"][0] == "jazz"


def test_too_little_data_says_so():
    with pytest.raises(ecf.EcfError, match="50 tagged items"):
        ecf.train(dataset({"u1": "a b", "u2": "b c"}), QUICK).missing_tags()
