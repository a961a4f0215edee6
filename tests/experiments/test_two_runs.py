from dataclasses import replace

import pytest

import ecf_core as ecf
from ecf_core.experiments.two_runs import differing_settings, paired_accuracy, persistence
from tests.made_up import QUICK, planted_tables


def test_only_differing_settings_are_listed():
    assert differing_settings(QUICK, QUICK.changed(trees=5)).to_numpy().tolist() == [["Trees", "3", "5"]]
    across = differing_settings(QUICK, QUICK.changed(recipe="paper")).set_index("setting")
    assert across.loc["Patience"].tolist() == ["", "10"]


def test_accuracy_is_paired_only_on_the_same_test(run, planted):
    other = ecf.train(planted, QUICK.changed(seed=1))
    ndcg = paired_accuracy(run, other).set_index("metric").loc["ndcg@20"]
    assert ndcg["difference"] == pytest.approx(
        run.manifest.metrics["ecf"]["ndcg@20"] - other.manifest.metrics["ecf"]["ndcg@20"]
    )
    assert ndcg["margin"] > 0
    assert paired_accuracy(run, ecf.train(planted, QUICK.changed(test_share=0.2))) is None


def test_clusters_are_matched_by_their_members_and_not_their_numbers(run):
    reverse = replace(run.forest, memberships=run.forest.memberships[:, ::-1])
    table = persistence(run, replace(run, model=replace(run.model, forest=reverse)))
    assert table["similarity"].to_numpy() == pytest.approx(1, abs=1e-5)
    assert (table["cluster"] + table["match"] == run.forest.n_clusters - 1).all()


def test_planted_tastes_persist_in_other_data_unless_no_item_does(run):
    likes, items = planted_tables(per_style=22, seed=1)
    assert persistence(run, ecf.train(ecf.read_dataset(likes, items), QUICK))["similarity"].median() > 0.6
    renamed = [table.assign(item="new-" + table["item"]) for table in (likes, items)]
    assert not persistence(run, ecf.train(ecf.read_dataset(*renamed), QUICK))["similarity"].any()
