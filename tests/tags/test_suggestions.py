import re

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge

import ecf_core as ecf
from ecf_core.arrays import unit_rows
from ecf_core.tags import blend, neighbours, signals
from ecf_core.tags.decisions import TagDecisions
from ecf_core.tags.evidence import find_evidence
from tests.made_up import MOODS, QUICK, STYLES, dataset, planted_tables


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
    items, tags = gappy.suggest_tags().table[["item", "tag"]][:100].to_numpy().T
    for item, tag, found in zip(items, tags, find_evidence(gappy.model, items, tags), strict=True):
        assert item not in found.fellows and weights[item, found.clusters].all()
        assert all(
            data.item_tags[fellow, tag] and weights[fellow] @ weights[item] for fellow in found.fellows
        )
    assert re.match(
        r"Items in its clusters with this tag: “Record \d+”.* of “[Jj]azz",
        gappy.missing_tags("jazz-0")["evidence"][0],
    )


def test_evidence_on_a_worked_example(tiny):
    # Without d itself, soul is on half of cluster 0's weight and on all of cluster 1's.
    (found,) = find_evidence(tiny, np.array([3]), np.array([tiny.data.tag_number("soul")]))
    assert found == ([0, 1], [0.5, 1.0], [1, 2])


def test_the_trial_finds_hidden_styles_and_cannot_see_through_random_moods(run):
    _, trial, hidden_count = blend.rank_missing_tags(run.data)
    assert hidden_count == trial["was_hidden"].sum() == 24 * blend.ROUNDS
    hidden = trial[trial["was_hidden"]]
    is_mood = run.data.tags[hidden["tag"]].isin(MOODS)
    assert hidden["confidence"][is_mood].mean() < 0.35 and hidden["confidence"][~is_mood].mean() > 0.6


def test_neighbours_are_the_largest_cosines_and_a_common_feature_links_only_its_heaviest(monkeypatch):
    directions = unit_rows(csr_array(np.random.default_rng(0).random((40, 5))))
    cosines = (directions @ directions.T).toarray() * (1 - np.eye(40))
    found = neighbours.neighbours(directions, 3).toarray()
    assert found == pytest.approx(cosines * (cosines >= np.sort(cosines)[:, [-3]]))
    monkeypatch.setattr(neighbours, "LONGEST_POSTING", 2)
    assert set(neighbours.neighbours(directions, 40).indices) == set(
        np.argsort(directions.toarray(), 0)[-2:].flat
    )


def test_the_regression_leaves_the_item_and_the_tag_out():
    random = np.random.default_rng(0)
    has_tag, audience = (random.random((30, 4)) < 0.4) * 1.0, random.normal(size=(30, 3))
    inputs = np.hstack([has_tag, 2 * audience])
    inputs -= inputs.mean(0)
    by_hand = (
        Ridge(signals.RIDGE, fit_intercept=False).fit(inputs[1:, 1:], inputs[1:, 0]).predict(inputs[:1, 1:])
    )
    fitted = signals.TagRegression(csr_array(has_tag), audience).predict(np.array([0]))
    assert fitted[0, 0] == pytest.approx(by_hand[0] + has_tag[:, 0].mean(), abs=1e-5)


def test_a_saved_run_keeps_its_suggestions(saved):
    first = saved.missing_tags()
    reopened = ecf.load(saved.folder)
    assert reopened.ready_suggestions().trial.equals(saved.suggestions.trial)
    assert reopened.missing_tags().equals(first)


def test_damaged_suggestions_are_remade(saved):
    first, path = saved.missing_tags(), saved.folder / "tag_suggestions.parquet"
    whole = pd.read_parquet(path)
    for changed in (whole.assign(tag=0), whole.assign(item=10**6), whole[:5], whole.drop(columns="tag")):
        changed.to_parquet(path)
        assert ecf.load(saved.folder).ready_suggestions() is None
    path.write_bytes(b"spoilt")
    assert ecf.load(saved.folder).missing_tags().equals(first)


def test_too_little_data_says_so():
    with pytest.raises(ecf.EcfError, match="50 tagged items"):
        ecf.train(dataset({"u1": "a b", "u2": "b c"}), QUICK).missing_tags()


def test_a_tags_share_follows_each_neighbours_own_closeness():
    directions = unit_rows(csr_array([[1.0, 2], [1, 0], [0, 1]]))
    near, item_tags = neighbours.neighbours(directions, 2), csr_array([[0.0, 0], [1, 0], [0, 1]])
    _, shares = signals._tag_shares(near, item_tags, np.array([0]))
    assert shares[0] == pytest.approx([0.2, 0.8], abs=0.01)  # the squares of the cosines


def test_only_the_users_own_shown_tags_are_suggested_and_a_brand_only_where_it_is_empty():
    likes, items = planted_tables()
    style = items["item"].str.partition("-")[0]
    items = items.assign(title=style + " classics (1995)", brand="Label " + style.str.upper().str[::-1])
    items.loc[0, ["title", "brand"]] = "Untitled", ""
    items.loc[1, "brand"] = "Too rare to be a tag"
    options = {
        "min_tag_items": 2,
        "tags_column": ["tags", "brand"],
        "tag_edits": {"calm": ""},
        "name": "shop",
    }
    run = ecf.train(ecf.read_dataset(likes, items, **options), QUICK)
    table = run.missing_tags()
    brands = table[table["tag"].str.startswith("Label")]
    assert brands[["item", "tag"]].to_numpy().tolist() == [["jazz-0", "Label ZZAJ"]]
    assert "classics" in run.data.label_tags.names
    assert set(table["tag"]) <= {*STYLES, *MOODS, "Label ZZAJ"} - {"calm"}

    run.tag_decisions.accept([("jazz-0", "Label KLOF")])
    assert run.missing_tags(tag="Label ZZAJ").empty
    items.loc[0, "brand"] = "Label LUOS"
    later = TagDecisions(ecf.read_dataset(likes, items, **options))
    assert not later.applied().report.added_tags and "another value" in later.unapplied()["why"][0]


def test_with_no_tags_it_says_what_it_needs():
    likes, items = planted_tables(users=60)
    with pytest.raises(ecf.EcfError, match="no tags of their own"):
        blend.rank_missing_tags(ecf.read_dataset(likes, items.drop(columns="tags")))
