import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.data import split
from ecf_core.data.split import hold_out
from ecf_core.evaluation.accuracy import accuracy_by_user, popular_lists
from tests.made_up import QUICK


@given(st.integers(0, 10**6), st.floats(0.01, 0.9), st.floats(0, 0.5))
def test_a_split_takes_only_likes_and_never_a_last_one(seed, density, share):
    likes = csr_array(np.random.default_rng(seed).random((12, 9)) < density, dtype=np.float32)
    kept = (likes - hold_out(likes, share, seed=seed)).toarray()
    assert kept.min() >= 0
    for axis in (0, 1):
        assert (kept.any(axis) == likes.toarray().any(axis)).all()


def test_the_share_is_kept_and_large_data_holds_out_little(planted, monkeypatch):
    assert hold_out(planted.likes, 0.1).nnz == pytest.approx(0.1 * planted.likes.nnz, rel=0.1)
    monkeypatch.setattr(split, "MOST_TESTED_USERS", 20)
    assert 0 < len(set(hold_out(planted.likes, 0.1).nonzero()[0])) <= 20


def test_accuracy_on_a_worked_example():
    # The best-scored item is seen, so the list is 1, 2, 3, ...; items 2 and 7 are wanted.
    scores = -np.arange(8.0)[None]
    seen, wanted = (csr_array(np.isin(np.arange(8), items)[None] * 1.0) for items in ([0], [2, 7]))
    figures = accuracy_by_user(lambda users: scores.copy(), seen, wanted).iloc[0]
    assert (figures["recall@5"], figures["hit_rate@5"], figures["recall@10"]) == (0.5, 1, 1)
    assert figures["ndcg@5"] == pytest.approx(0.6309 / 1.6309, abs=1e-4)
    assert figures["ndcg@10"] == pytest.approx((0.6309 + 1 / 3) / 1.6309, abs=1e-4)


def test_the_popular_list_reaches_past_a_history_of_the_most_popular_items():
    seen = csr_array(1.0 * np.array([np.arange(60) >= 30, np.arange(60) == 58]))
    lists = popular_lists(np.arange(60), seen)
    assert lists.tolist() == [list(range(29, 9, -1)), [59, *range(57, 38, -1)]]


def test_held_out_likes_reach_neither_the_fit_nor_the_measurement():
    random = np.random.default_rng(0)
    noise = pd.DataFrame({"user": np.arange(400).repeat(10), "item": random.integers(200, size=4000)})
    run = ecf.train(
        ecf.read_dataset(noise, pd.DataFrame({"item": range(200), "tags": ["a", "b"] * 100})), QUICK
    )
    assert run.manifest.metrics["ecf"]["recall@20"] == pytest.approx(20 / 191, abs=0.05)


def test_held_out_likes_count_as_history_when_serving(run):
    assert len(run.held_out)
    assert run.recommend_all(k=120).merge(run.held_out).empty
    per_user = run.user_metrics.query("model == 'ecf'")["ndcg@20"]
    assert per_user.mean() == pytest.approx(run.manifest.metrics["ecf"]["ndcg@20"])


def test_no_test_fits_on_everything_and_reports_nothing(planted):
    run = ecf.train(planted, QUICK.changed(test_share=0, epochs=1))
    assert run.held_out.empty and run.metrics.empty and not run.manifest.notices
