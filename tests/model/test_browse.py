from pathlib import Path

import numpy as np
import pytest

import ecf_core as ecf
from ecf_core.model import browse
from ecf_core.model.examples import example_histories, example_users
from tests.made_up import STYLES
from tests.training.test_atlas import charted


def style(item):
    return item.split("-")[0]


def test_tag_shares_on_a_worked_example(tiny):
    # Cluster 0 holds a, b, c and d with weights 2, 1, 1 and 4.
    assert browse.tag_share_table(tiny, 0).to_numpy().tolist() == [
        ["jazz", 0.75, 0.875, pytest.approx(0.6)],
        ["soul", 0.5, 0.25, pytest.approx(0.4)],
    ]
    assert browse.members(tiny, 0)["item"].tolist() == ["d", "a", "b", "c"]


def test_twins_fold_into_their_most_popular_cluster(run):
    everything, distinct = run.clusters(), run.clusters(twins=False)
    assert len(STYLES) <= len(distinct) < len(everything)
    assert set(distinct["cluster"]) == set(everything["group"])


def test_clusters_of_one_style_lie_together_on_the_map(run):
    clusters = run.clusters()
    places, leading = clusters[["x", "y"]].to_numpy(), clusters["tags"].str[0].to_numpy(object)
    distances, same = np.linalg.norm(places[:, None] - places, axis=-1), leading[:, None] == leading
    assert distances[same].mean() < distances[~same].mean() / 2


def test_search_ranks_by_the_share_that_matches_and_says_why(tiny, run):
    found = browse.overview(tiny, "SOUL")
    # Soul has 5 of cluster 1's 5.5 units of weight, and less of cluster 0 than of the catalogue.
    assert found[["cluster", "why"]].to_numpy().tolist() == [[1, "91% of it is tagged soul"]]
    assert browse.overview(tiny, "jazz")["match"].tolist() == [0.875]
    assert browse.overview(tiny, "folk jazz")["cluster"].tolist() == [0, 2]
    assert run.clusters("jazz")["match"].round(2)[:3].is_monotonic_decreasing
    assert run.clusters(".*").empty
    assert set(run.clusters(tree=1)["tree"]) == {1}


def test_a_cluster_of_one_item_does_not_lead_a_search():
    model = charted([{"Alien": 1}, {"Alien": 2, "Thing, The": 2, "Heat": 1}])
    assert browse.overview(model, "horror")["why"].str[:4].tolist() == ["80% ", "100%"]


def test_a_title_finds_its_main_cluster_first_even_among_twins(run):
    for item, title in zip(run.data.items[::10], run.data.titles[::10], strict=True):
        best = run.clusters(" ".join(title.split()[::-1]), twins=False).iloc[0]
        assert best["cluster"] == run.clusters_of(item)["cluster"][0] and title in best["why"]


def test_a_name_finds_its_cluster_first(saved):
    last = saved.clusters().iloc[-1]
    assert saved.clusters(last["name"])["cluster"][0] == last["cluster"]
    saved.rename_cluster(last["cluster"], "Björk's jazz")
    assert saved.clusters("bjorks")["cluster"].tolist() == [last["cluster"]]


def test_broad_tastes_share_out_the_clusters_and_find_the_planted_styles(run):
    tastes, clusters = browse.broad_tastes(run.model), run.clusters()
    assert tastes["name"].is_unique and tastes["share_of_likes"].sum() == pytest.approx(1)
    assert {tags[0] for tags in tastes["tags"]} >= set(STYLES)
    niches = [browse.overview(run.model, broad_taste=taste) for taste in tastes["broad_taste"]]
    assert list(map(len, niches)) == tastes["niches"].tolist() and sum(map(len, niches)) == len(clusters)


def test_a_format_2_run_has_broad_tastes_on_its_own_map():
    old = ecf.load(Path(__file__).parents[1] / "fixtures" / "format-2" / "records")
    assert "broad_taste" not in old.model.atlas
    clusters = old.clusters().set_index("cluster")
    assert set(clusters["broad_name"]) == set(browse.broad_tastes(old.model)["name"])
    assert clusters["x"].equals(old.model.atlas["x"][clusters.index])


def test_a_label_marks_its_weak_tags(tiny):
    about = browse.describe(tiny, 0)
    assert (about["shares"], about["weak_tags"]) == ([0.875, 0.25], ["soul"])


def test_neighbours_are_of_the_same_style_and_never_the_thing_itself(run):
    similar = run.similar_items("soul-4", 5)["item"].tolist()
    assert set(map(style, similar)) == {"soul"} and "soul-4" not in similar
    cluster = run.clusters_of("soul-4")["cluster"][0]
    nearest = browse.nearest_clusters(run.model, cluster).iloc[0]
    assert nearest["cluster"] != cluster and "soul" in nearest["tags"]


def test_examples_live_up_to_their_taste(run):
    assert len(example_users(run.model)) == len(example_histories(run.model)) == 4
    for name, user in example_users(run.model).items():
        assert any(tag in name.lower() for tag in run.profile(user).tags["tag"][:2] if tag in STYLES)
    for name, items in example_histories(run.model).items():
        assert len(items) == 3 and style(items[0]) in name.lower()
