"""Order, recency and trend."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK, dated_likes, planted_tables


def scores(forest, data, ranks):

    history = csr_array(np.array([[ranks.get(item, 0) for item in data.items]], np.float32))
    return pd.Series(forest.scores(forest.user_weights(history))[0], data.items)


def test_the_latest_likes_count_most(dated):
    forest = fit_forest(dated, QUICK)
    for latest, earlier in (("jazz", "folk"), ("folk", "jazz")):
        ranks = {f"{latest}-1": 1, f"{latest}-2": 2, f"{earlier}-1": 3, f"{earlier}-2": 4}
        found = scores(forest, dated, ranks)
        assert found.filter(like=latest).sum() > 1.5 * found.filter(like=earlier).sum()


def test_a_random_split_ignores_times(dated):
    ignoring, untimed = (
        fit_forest(dated, QUICK.changed(split="random")),
        fit_forest(dated.without_times(), QUICK),
    )
    np.testing.assert_array_equal(ignoring.user_weights(dated.histories), untimed.user_weights(dated.likes))
    assert (ignoring.item_weights != untimed.memberships).nnz == 0


@pytest.mark.parametrize("typo", [False, True])
def test_a_rising_item_gains_and_a_faded_one_loses_though_one_date_is_wrong(typo, tmp_path):
    likes = dated_likes()
    late = likes["time"] > "2024-10-15"
    for number in range(8):
        likes.loc[late & (likes["item"] == f"jazz-{number}"), "item"] = f"jazz-{number + 8}"
    if typo:
        likes.loc[0, "time"] = pd.Timestamp("2042-01-01")
    run = ecf.train(ecf.read_dataset(likes, planted_tables()[1]), QUICK.changed(test_share=0))
    trend = pd.Series(run.forest.trend, run.data.items)
    faded, rising = (trend[[f"jazz-{n}" for n in numbers]] for numbers in (range(8), range(8, 16)))
    assert rising.mean() > 2 * faded.mean()

    run.save(tmp_path / "run")
    table = pd.read_parquet(tmp_path / "run" / "item_clusters.parquet")
    np.testing.assert_allclose(
        table["weight"], table["membership"] * trend[table["item"]].to_numpy(), rtol=1e-6
    )
    pd.testing.assert_frame_equal(ecf.load(tmp_path / "run").recommend("u1"), run.recommend("u1"))


def test_steady_items_get_hardly_any_trend(dated):
    assert np.abs(np.log(fit_forest(dated, QUICK.changed(epochs=1)).trend)).mean() < 0.1
