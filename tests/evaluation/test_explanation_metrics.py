import numpy as np
import pytest
from scipy import stats
from scipy.sparse import csr_array

from ecf_core.evaluation import explanations
from ecf_core.evaluation.accuracy import forest_scorer
from ecf_core.evaluation.explanations import ExplanationMetrics, explainability, path_figures, shown_scores
from ecf_core.evaluation.intervals import group_means, margin
from ecf_core.evaluation.neighbours import neighbour_scorer, rule_scorer
from ecf_core.model.steering import Steering


def sparse(*rows):
    return csr_array(np.array([[sign == "x" for sign in row] for row in rows], np.float32))


def test_mep_counts_items_that_a_near_user_has():
    # Users 0 and 1 are neighbours; user 2 has none. Of the 2 + 1 + 3 unseen items, only item 2 is backed.
    likes = sparse("xx..", "xxx.", "...x")
    figures = ExplanationMetrics(likes, likes).figures(lambda users: np.ones((len(users), 4)))
    assert figures["mep"] == pytest.approx(1 / 6)
    assert figures["fidelity_knn@10"] == pytest.approx(1 / 6)


def test_rules_rank_by_their_best_confidence_and_need_support():
    likes = sparse("xx.", "xx.", "x.x", "x..", ".xx")
    np.testing.assert_allclose(
        rule_scorer(likes, 1)(np.array([0, 3])), [[2 / 3, 2 / 4, 1 / 3], [0, 2 / 4, 1 / 4]]
    )
    np.testing.assert_allclose(rule_scorer(likes, 2)(np.array([3])), [[0, 2 / 4, 0]])


def test_fidelity_is_1_for_the_proxy_itself_and_grows_with_depth(planted):
    figures = ExplanationMetrics(planted.likes, planted.likes).figures(neighbour_scorer(planted.likes))
    assert figures["fidelity_knn@10"] == 1
    assert figures["fidelity_rules@10"] < figures["fidelity_rules@30"] <= figures["fidelity_rules@50"]


def test_explainability_is_the_share_of_the_history_in_the_cluster():
    figures = explainability(sparse("xxx.."), sparse("xx..x", "...x."), np.array([0, 0]), np.array([0, 1]))
    assert figures == pytest.approx(
        {"explainability": (2 / 3 + 0) / 2, "explainability_chance": (3 / 5 + 1 / 5) / 2}
    )


def test_paths_and_top3_share():
    figures = path_figures(np.array([[4, 1, 2, 3, 0], [0, 0, 5, 0, 0]]))
    assert figures == pytest.approx({"paths": 2.5, "top3_share": (0.9 + 1) / 2})


def test_citations_count_clusters_and_their_effective_members(tiny):
    # Cluster 0 has the weights 2, 1, 1 and 4; cluster 2 has 1 and 3.
    figures = explanations.citation_figures(tiny.forest, np.array([0, 2]))
    assert figures == pytest.approx({"clusters_cited": 2, "cited_size": (64 / 22 + 16 / 10) / 2})


def test_shown_scores_add_the_three_largest_paths(run):
    weights = run.forest.user_weights(run.data.likes[:5])
    paths = weights[:, None] * run.forest.item_weights.toarray()
    np.testing.assert_allclose(shown_scores(run.forest, weights), np.sort(paths)[..., -3:].sum(-1), rtol=1e-5)


def test_a_forests_figures_agree_with_what_it_serves(run, monkeypatch):
    monkeypatch.setattr(explanations, "MOST_USERS", 12)
    metrics = ExplanationMetrics(run.data.likes, run.data.likes)
    figures = metrics.figures(forest_scorer(run.forest, run.data.likes), forest=run.forest)
    counts, gone = [], []
    for user in run.data.users[metrics.users]:
        items = run.recommend(user)["item"]
        paths = [run.explain(user, item).paths for item in items]
        counts += map(len, paths)
        muted = run.recommend(user, steering=Steering(clusters=dict.fromkeys(paths[0]["cluster"][:3], 0)))
        gone.append(items[0] not in set(muted["item"][muted["score"] > 0]))
    assert figures["paths"] == pytest.approx(np.mean(counts))
    assert figures["necessity"] == pytest.approx(np.mean(gone))


def test_with_few_users_the_margin_is_students():
    values = np.array([0.1, 0.5, 0.2, 0.9])
    interval = stats.ttest_1samp(values, 0).confidence_interval()
    assert margin(group_means(values)) == pytest.approx((interval.high - interval.low) / 2)


def test_groups_keep_the_mean_and_pair_users():
    random = np.random.default_rng(0)
    one = random.random(4010)
    other = one + random.normal(0, 0.01, len(one))
    assert group_means(one).mean() == pytest.approx(one.mean())
    assert margin(group_means(one)) == pytest.approx(1.96 * stats.sem(one), rel=0.3)
    assert margin(group_means(other) - group_means(one)) == pytest.approx(
        1.96 * stats.sem(other - one), rel=0.3
    )
