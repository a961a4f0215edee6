"""What the joint recipe promises beyond a good ranking."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.baselines import ease
from ecf_core.baselines.interface import TrainingData
from ecf_core.evaluation.accuracy import forest_scorer
from ecf_core.evaluation.protocol import choose_hold_out
from ecf_core.training.fit import fit_forest, used_settings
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
    assert jazz.paths["contribution"].sum() == pytest.approx(jazz.score)
    assert all({"jazz", "calm"} & set(tags) for tags in run.clusters_of("new-jazz")["tags"])
    assert run.recommend(history=["new-jazz"], k=5)["item"].str.startswith("jazz").all()


def test_a_catalogue_of_mostly_unliked_items_does_not_crowd_out_the_liked_ones():
    likes, items = planted_tables()
    unliked = pd.concat([items.assign(item=f"new {copy} " + items["item"]) for copy in range(40)])
    data = ecf.read_dataset(likes, pd.concat([items, unliked]))
    forest = fit_forest(data, QUICK)
    lists = forest.top_lists(data.histories, data.likes, np.zeros(len(data.items)), 10)
    assert forest.popularity_cluster is None and (data.popularity[lists] > 0).mean() > 0.99


def test_a_new_item_with_no_known_tag_joins_nothing(with_new_items):
    assert with_new_items.clusters_of("new-bare").empty and with_new_items.clusters_of("new-odd").empty


def test_real_data_with_few_users_and_many_rare_items_is_not_learned_by_heart():
    data = ecf.load_dataset("demo")
    held = choose_hold_out(data, "random", 0.1)
    shared = TrainingData(held.train.likes, held.test, data.item_tags)
    ours = forest_scorer(fit_forest(held.train, ecf.Settings(device="cpu")), shared.likes)
    assert shared.validation_ndcg(ours) > 0.95 * shared.validation_ndcg(ease.fit(shared, 200).scores)


def test_the_reason_weight_puts_scores_into_fewer_paths(planted):
    def largest_share(weight):
        run = ecf.train(planted, QUICK.changed(reason_weight=weight, test_share=0))
        firsts = run.recommend_all(k=1)[:20]
        whys = [run.explain(user, item) for user, item in zip(firsts["user"], firsts["item"], strict=True)]
        return np.mean([why.paths["contribution"][0] / why.score for why in whys])

    assert largest_share(1) > largest_share(0) + 0.2


def test_the_cluster_size_makes_clusters_broader(planted):
    def median_size(size):
        weights = ecf.train(
            planted, QUICK.changed(clusters=30, cluster_size=size, test_share=0)
        ).forest.item_weights
        sums, squares = weights.sum(axis=0), weights.power(2).sum(axis=0)
        return np.average(sums**2 / squares.clip(1e-9), weights=sums)

    assert median_size(15) > 1.1 * median_size(1)


def test_thin_evidence_shrinks_to_popularity_and_rich_evidence_does_not(run):
    random, chances = np.random.default_rng(0), 1 / np.arange(5, 605)
    items = random.choice(600, 4500, p=chances / chances.sum())
    likes = pd.DataFrame({"user": np.arange(1500).repeat(3), "item": items})
    thin = ecf.train(ecf.read_dataset(likes), ecf.Settings(epochs=4, test_share=0.3, device="cpu"))
    ours, popular = (thin.manifest.metrics[model]["ndcg@20"] for model in ("ecf", "popularity"))
    assert ours > 0.95 * popular
    why = thin.explain("7", thin.recommend("7")["item"][0])
    assert why.paths["cluster"][0] == thin.forest.popularity_cluster
    assert why.paths["contribution"].sum() == pytest.approx(why.score)
    assert run.forest.popularity_cluster is None


def test_tags_place_items_that_too_few_likes_could():
    likes, items = planted_tables(users=60, per_style=60)
    data = ecf.read_dataset(likes.groupby("user").head(4), items)
    styles = data.items.str.split("-").str[0].to_numpy()

    def share_in_own_style(weight):
        forest = fit_forest(data, QUICK.changed(tag_weight=weight))
        scores = forest.scores(forest.user_weights(csr_array(np.eye(len(styles), dtype=np.float32))))
        return (scores * (styles[:, None] == styles))[data.popularity > 0].sum() / scores[
            data.popularity > 0
        ].sum()

    assert share_in_own_style(0.6) > share_in_own_style(0) + 0.1


def test_trees_run_from_broad_to_niche_and_grow_with_the_catalogue():
    random = np.random.default_rng(0)
    small, wide = (
        ecf.read_dataset(
            pd.DataFrame({"user": random.integers(500, size=6000), "item": np.arange(6000) % items})
        )
        for items in (300, 1500)
    )
    assert [used_settings(data, ecf.Settings()).clusters for data in (small, wide)] == [75, 375]
    forest = fit_forest(wide, ecf.Settings(trees=3, epochs=1, dimensions=8, device="cpu"))
    sizes = np.bincount(forest.tree_of[: forest.popularity_cluster])
    assert sizes.tolist() == [32, 110, 375]


def test_used_settings_resolve_the_automatic_and_lower_the_impossible(planted):
    used = used_settings(planted, ecf.Settings(clusters=4, top_m=50))
    assert (used.clusters, used.top_m, used.top_n) == (4, 4, 4) and None not in dict(used).values()
    assert ecf.Settings(clusters="auto", noise="auto") == ecf.Settings()
    assert ecf.Settings(recipe="paper", clusters="auto").clusters == 64


def test_the_first_releases_stored_settings_open_and_retrain_with_todays_defaults():
    stored = {
        "learning_rate": 0.024,
        "top_m": 5,
        "noise": None,
        "off_label_penalty": 0.5,
        "patience": 3,
        "split": "random",
    }
    assert ecf.Settings(**stored) == ecf.Settings(learning_rate=0.024, top_m=5, split="random")
    assert ecf.Settings(**stored).with_present_defaults() == ecf.Settings(top_m=5)
