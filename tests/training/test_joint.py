"""What the joint recipe promises beyond a good ranking."""

import numpy as np
import pandas as pd
import pytest
import torch
from ecf_core.training.joint.defaults import choose
from ecf_core.training.labels import Labeller
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.baselines import ease
from ecf_core.baselines.interface import Problem
from ecf_core.data.split import hold_out
from ecf_core.evaluation.accuracy import forest_scorer
from ecf_core.training.fit import fit_forest
from tests.made_up import QUICK, planted_tables


@pytest.fixture(scope="module")
def with_new_items():
    likes, items = planted_tables()
    new = pd.DataFrame({"item": ["new-jazz", "new-bare", "new-odd"], "tags": ["jazz|calm", "", "unheard of"]})
    return ecf.train(ecf.read_dataset(likes, pd.concat([items, new.assign(title=new["item"])])), QUICK)


def test_a_new_item_is_recommended_and_explained_through_its_tags(with_new_items):
    run = with_new_items
    jazz, metal = (
        run.explain(history=[f"{style}-{n}" for n in range(4)], item="new-jazz")
        for style in ("jazz", "metal")
    )
    assert jazz.rank <= 25 and jazz.score > 3 * metal.score
    assert "jazz" in jazz.sentence
    assert jazz.paths["contribution"].sum() == pytest.approx(jazz.score)
    assert all({"jazz", "calm"} & set(tags) for tags in run.clusters_of("new-jazz")["tags"])
    assert run.recommend(history=["new-jazz"], k=5)["item"].str.startswith("jazz").all()


def test_a_new_item_with_no_known_tag_joins_nothing(with_new_items):
    assert with_new_items.clusters_of("new-bare").empty and with_new_items.clusters_of("new-odd").empty


def test_real_data_with_few_users_and_many_rare_items_is_not_learned_by_heart():
    data = ecf.load_dataset("demo")
    valid = hold_out(data.likes, 0.1)
    problem = Problem(data.likes - valid, valid, data.item_tags)
    ours = forest_scorer(fit_forest(data, problem.likes, ecf.Settings(device="cpu")), problem.likes)
    assert problem.judge(ours) > 0.93 * problem.judge(ease.fit(problem, 200).scores)


def test_the_reason_weight_puts_scores_into_fewer_paths(planted):
    def largest_share(weight):
        run = ecf.train(planted, QUICK.changed(reason_weight=weight))
        firsts = run.recommend_all(k=1)[:40]
        whys = [run.explain(user, item) for user, item in zip(firsts["user"], firsts["item"], strict=True)]
        return np.mean([why.paths["contribution"][0] / why.score for why in whys])

    assert largest_share(1) > largest_share(0) + 0.2


def test_the_cluster_size_makes_clusters_broader(planted):
    def median_size(size):
        weights = ecf.train(planted, QUICK.changed(clusters=30, cluster_size=size)).forest.item_weights
        sums, squares = weights.sum(axis=0), weights.power(2).sum(axis=0)
        return np.average(sums**2 / squares.clip(1e-9), weights=sums)

    assert median_size(15) > 1.2 * median_size(1)


def test_twin_clusters_differ_in_a_weak_tag_only_where_another_is_nearly_as_strong():
    # Item n has tag n alone, so a cluster's weights are its tags' strengths.
    labeller = Labeller(csr_array(np.eye(6, dtype=np.float32)), torch.device("cpu"))
    near_tie, clear = torch.tensor([9, 8, 3, 2, 1.9, 0]), torch.tensor([0, 0.5, 5, 6, 7, 8])
    weights = torch.stack([near_tie, 2 * near_tie, clear, clear], 1)
    assert labeller.distinct_labels(weights) == [[0, 1, 2, 4], [0, 1, 2, 3], [5, 4, 3, 2], [5, 4, 3, 2]]


def test_a_tag_that_hardly_any_member_has_is_left_out():
    labeller = Labeller(csr_array(np.eye(4, dtype=np.float32)), torch.device("cpu"))
    assert labeller.distinct_labels(torch.tensor([[10], [5], [1], [0.1]])) == [[0, 1, 2]]


def test_automatic_settings_follow_the_data_and_given_ones_stay():
    small, large = choose(ecf.Settings(), 1000, 20_000, 3000), choose(ecf.Settings(), 10**6, 10**8, 10**5)
    assert small.epochs > large.epochs and small.hidden_share > large.hidden_share
    assert small.dimensions < large.dimensions and small.trusted_likes > large.trusted_likes
    assert choose(ecf.Settings(epochs=2, hidden_share=0.5, reason_weight=0), 1000, 20_000, 3000)[:3] == (
        2,
        0.5,
        0,
    )
    assert [ecf.Settings().clusters_for(items) for items in (5, 100, 900, 10**5)] == [5, 8, 50, 128]
    assert ecf.Settings(clusters=90).clusters_for(100) == 90
    assert ecf.Settings(clusters="auto") == ecf.Settings()
    assert ecf.Settings(recipe="paper", clusters="auto").clusters == 64
