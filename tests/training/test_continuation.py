"""Fitting on from an earlier model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.fitting import Training
from ecf_core.model.cluster_matching import member_cosines
from ecf_core.model.model import Model
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK, planted_tables

SETTINGS = QUICK.changed(clusters=18, test_share=0)


def continued(earlier, likes, items, settings=SETTINGS):
    training = Training(ecf.read_dataset(likes, items), settings, earlier=earlier.model)
    return training.finish(training.fit())


def kept_share(earlier, later):
    live = np.flatnonzero(earlier.forest.sizes)
    return (member_cosines(earlier.model, later.model, live)[np.arange(len(live)), live] >= 0.7).mean()


@pytest.fixture(scope="module")
def without_opera():
    likes, items = planted_tables(users=400)
    likes, items = (table[~table["item"].str.startswith("opera")] for table in (likes, items))
    return ecf.train(ecf.read_dataset(likes, items), SETTINGS)


def test_clusters_keep_their_numbers_and_a_new_taste_is_born_under_new_ones(without_opera):
    later = continued(without_opera, *planted_tables(users=440), SETTINGS.changed(seed=5))
    assert kept_share(without_opera, later) > 0.9
    assert later.clusters_of("opera-1")["cluster"].iloc[0] >= without_opera.forest.n_clusters
    assert later.recommend(history=["opera-1", "opera-2"], k=5)["item"].str.startswith("opera").all()
    assert later.recommend("u439")["score"].min() > 0


def test_a_cluster_whose_items_have_gone_is_retired_and_its_number_never_returns(without_opera):
    likes, items = planted_tables(users=400)
    jazz = int(without_opera.clusters_of("jazz-1")["cluster"].iloc[0])
    later = continued(without_opera, *(t[~t["item"].str.match("jazz|opera")] for t in (likes, items)))
    assert later.forest.sizes[jazz] == 0 and later.forest.labels[jazz] == []
    assert not later.forest.user_weights(later.data.histories)[:, jazz].any()
    assert continued(later, likes, items).forest.sizes[jazz] == 0


def test_a_wholly_new_catalogue_retires_every_cluster(without_opera):
    likes, items = (table.assign(item="new " + table["item"]) for table in planted_tables())
    later = continued(without_opera, likes, items)
    assert not later.forest.sizes[: without_opera.forest.n_clusters].any()
    assert later.recommend(history=["new jazz-1", "new jazz-2"], k=3)["item"].str.contains("jazz").all()


def test_a_format_2_run_can_be_continued():
    folder = next(Path(__file__).parents[1].glob("fixtures/format-2/**/manifest.json")).parent
    old = ecf.load(folder)
    training = Training(old.data, old.settings.with_present_defaults().changed(epochs=2), earlier=old.model)
    later = training.finish(training.fit())
    assert kept_share(old, later) > 0.9
    np.testing.assert_array_equal(later.forest.tree_of[: old.forest.n_clusters], old.forest.tree_of)


def test_a_paper_run_is_fitted_afresh_and_a_number_goes_only_to_the_same_members(planted, tmp_path):
    paper = QUICK.changed(recipe="paper", trees=2, clusters=6, top_m=1, top_n=3, epochs=3, test_share=0)
    earlier = ecf.train(planted, paper)
    later = continued(earlier, *planted_tables(), paper)
    assert kept_share(earlier, later) == 1
    other = continued(earlier, *planted_tables(), paper.changed(seed=1))
    live = np.flatnonzero(earlier.forest.sizes)
    assert kept_share(earlier, other) == (other.forest.sizes[live] > 0).mean() < 1
    other.save(tmp_path / "run")
    pd.testing.assert_frame_equal(ecf.load(tmp_path / "run").recommend("u1"), other.recommend("u1"))


@pytest.mark.parametrize("seed", range(9))
def test_any_small_data_can_be_fitted_and_continued_from_any_other(seed):
    random, earlier = np.random.default_rng(seed), None
    settings = ecf.Settings(epochs=1, trees=int(random.integers(1, 4)), device="cpu")
    for _ in range(3):
        users, items, moments, rows = random.choice([1, 2, 5, 40, 300], 4)
        likes = pd.DataFrame(
            {"user": 1 + random.integers(users, size=rows), "item": random.integers(items, size=rows)}
        )
        if seed % 3:
            likes["time"] = random.integers(moments, size=rows) * 86_400 + (1.7e9 if seed % 3 == 2 else 0)
        data = ecf.read_dataset(likes)
        forest = fit_forest(data, settings, start=earlier)
        scores = forest.scores(forest.user_weights(data.histories))
        assert np.isfinite(scores).all() and scores.min() >= 0
        assert forest.memberships.sum(axis=1).min() > 0
        assert earlier is None or forest.n_clusters >= earlier.forest.n_clusters
        earlier = Model(data=data, forest=forest, atlas=pd.DataFrame())
