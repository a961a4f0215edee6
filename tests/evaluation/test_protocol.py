"""Which likes are held out, and what a run says about them."""

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.evaluation.protocol import choose_hold_out, hold_out_new_likes, measure, shortfall
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK, dataset, planted_tables

LIKES, ITEMS = planted_tables()
START = pd.Timestamp("2024-01-01")


def dated(days, likes=LIKES):
    return likes.assign(timestamp=START + pd.to_timedelta(days, "D"))


def rows_of(data):
    events = data.events
    return pd.DataFrame(
        {"user": data.users[events.users], "item": data.items[events.items], "time": events.times}
    )


def pairs(table):
    return set(zip(table["user"], table["item"], strict=True))


def test_with_returning_users_the_cut_is_a_date_and_only_new_likes_are_tested():
    twice = pd.concat([LIKES, LIKES])
    rows = dated(np.random.default_rng(0).integers(100, size=len(twice)), twice)
    held = choose_hold_out(ecf.read_dataset(rows, ITEMS), "auto", 0.2)
    cut = START + pd.Timedelta(days=80)
    before = pairs(rows[rows["timestamp"] < cut])
    assert f"from {cut:%Y-%m-%d} on" in held.description
    assert pairs(rows_of(held.train)) == before
    assert held.train.like_times.max() < cut.timestamp()  # a later repeat does not make a like recent
    assert pairs(held.table()) == pairs(rows) - before


def test_a_log_of_two_days_is_cut_within_the_day():
    hours = np.random.default_rng(0).permutation(len(LIKES)) * 40 // len(LIKES)
    held = choose_hold_out(ecf.read_dataset(dated(hours / 24), ITEMS), "auto", 0.09)
    assert "from 2024-01-02 12:00 on" in held.description


def test_nothing_after_the_cut_changes_the_measured_forest():
    rows = dated(np.random.default_rng(0).integers(100, size=len(LIKES)))
    later = rows["timestamp"] >= START + pd.Timedelta(days=92)
    fad = rows.assign(item=rows["item"].mask(later, "jazz-0"))
    first, second = (choose_hold_out(ecf.read_dataset(table, ITEMS), "auto", 0.1) for table in (rows, fad))
    assert first.key != second.key
    one, other = (fit_forest(held.train, QUICK.changed(epochs=1)) for held in (first, second))
    np.testing.assert_allclose(one.item_weights.toarray(), other.item_weights.toarray(), rtol=1e-4)


def test_when_few_users_return_each_ones_whole_latest_basket_is_held_out():
    user = LIKES["user"].str[1:].astype(int)
    rows = dated(10 * user + np.random.default_rng(0).integers(3, size=len(LIKES)))
    held = choose_hold_out(ecf.read_dataset(rows, ITEMS), "auto", 0.1)
    latest = rows["timestamp"] == rows.groupby("user")["timestamp"].transform("max")
    assert "latest basket" in held.description
    assert pairs(held.table()) == pairs(rows[latest])
    assert pairs(rows_of(held.train)) == pairs(rows[~latest])


def test_without_times_or_with_one_basket_each_the_split_is_random(planted):
    once = ecf.read_dataset(dated(LIKES["user"].str[1:].astype(int)), ITEMS)
    spread = ecf.read_dataset(dated(np.arange(len(LIKES)) % 50), ITEMS)
    held = [
        choose_hold_out(d, split, 0.1) for d, split in [(planted, "auto"), (once, "auto"), (spread, "random")]
    ]
    assert {(each.kind, each.key, each.train.like_times) for each in held} == {("random", held[0].key, None)}
    with pytest.raises(ecf.EcfError, match="needs timestamps"):
        choose_hold_out(planted, "time", 0.1)


def test_other_tags_are_the_same_test_and_other_likes_are_not(planted):
    retagged, fewer = ecf.read_dataset(LIKES, ITEMS.assign(tags="x")), ecf.read_dataset(LIKES[1:], ITEMS)
    keys = [choose_hold_out(data, "auto", 0.1).key for data in (planted, retagged, fewer)]
    assert keys[0] == keys[1] != keys[2]


def test_recent_popularity_finds_a_fad_that_popularity_misses():
    users = LIKES["user"].unique()
    fad = pd.DataFrame({"user": users[:75], "item": "new"})
    rows = pd.concat([dated(np.arange(len(LIKES)) % 30), dated([99] * 15 + [100] * 60, fad)])
    run = ecf.train(ecf.read_dataset(rows, ITEMS), QUICK.changed(test_share=0.005))
    figures = {model: row["ndcg@10"] for model, row in run.manifest.metrics.items()}
    assert (figures["popularity"], figures["recent_popularity"]) == (0, 1)


def test_a_run_is_told_which_list_it_does_not_beat():
    def said(*figures):
        models = ("ecf", "popularity", "recent_popularity")
        return shortfall({model: {"ndcg@10": figure} for model, figure in zip(models, figures, strict=False)})

    assert said(0.3, 0.1, 0.2) == said() == ""
    assert "does not beat recent popularity" in said(0.15, 0.1, 0.2)
    assert "does not beat popularity" in said(0.1, 0.1)


def test_new_likes_are_scored_as_the_old_model_would_have_served_them(tiny):
    # Ann is offered d, c and e in that order. Item z cannot be offered, and the new user is not tested.
    newer = dataset({"ann": "a b c z", "bob": "c", "new": "a"})
    held = hold_out_new_likes(tiny.data, newer)
    assert pairs(held.table()) == {("ann", "c"), ("ann", "z")}
    figures = measure(tiny.forest, held).metrics["ecf"]
    assert (figures["recall@10"], figures["ndcg@10"]) == pytest.approx((0.5, 0.6309 / 1.6309), abs=1e-4)
    assert not measure(tiny.forest, hold_out_new_likes(tiny.data, tiny.data)).metrics
