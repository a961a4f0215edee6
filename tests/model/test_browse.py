import numpy as np
import pytest

from ecf_core.model import browse
from ecf_core.model.examples import example_histories, example_users
from tests.made_up import STYLES


def style(item):
    return item.split("-")[0]


def test_tag_shares_on_a_worked_example(tiny):
    # Cluster 0 holds a, b, c and d with weights 2, 1, 1 and 4.
    assert browse.tag_shares(tiny, 0).to_numpy().tolist() == [
        ["jazz", 0.75, 0.875, pytest.approx(0.6)],
        ["soul", 0.5, 0.25, pytest.approx(0.4)],
    ]
    assert browse.members(tiny, 0)["item"].tolist() == ["d", "a", "b", "c"]


def test_names_differ_even_where_labels_repeat(run):
    clusters = run.clusters()
    assert clusters["tags"].map(lambda tags: tuple(tags[:2])).duplicated().any()
    assert clusters["name"].is_unique


def test_twins_fold_into_their_most_popular_cluster(run):
    everything, distinct = run.clusters(), run.clusters(twins=False)
    assert len(STYLES) <= len(distinct) < len(everything)
    assert set(distinct["cluster"]) == set(everything["group"])


def test_clusters_of_one_style_lie_together_on_the_map(run):
    clusters = run.clusters()
    places, leading = clusters[["x", "y"]].to_numpy(), clusters["tags"].str[0].to_numpy(object)
    distances, same = np.linalg.norm(places[:, None] - places, axis=-1), leading[:, None] == leading
    assert distances[same].mean() < distances[~same].mean() / 2


def test_search_finds_tags_and_titles_as_plain_text(run):
    assert all("jazz" in tags for tags in run.clusters("JAZZ")["tags"])
    assert set(run.clusters_of("opera-19")["cluster"][:1]) <= set(run.clusters("Record 119")["cluster"])
    assert run.clusters(".*").empty
    assert set(run.clusters(tree=1)["tree"]) == {1}


def test_variety_shows_every_theme_before_repeating_one(run):
    themes = browse.varied(run.clusters())["theme"]
    assert themes[: themes.nunique()].is_unique


def test_neighbours_are_of_the_same_style_and_never_the_thing_itself(run):
    similar = run.similar_items("soul-4", 5)["item"].tolist()
    assert set(map(style, similar)) == {"soul"} and "soul-4" not in similar
    cluster = run.clusters_of("soul-4")["cluster"][0]
    nearest = browse.nearest_clusters(run.model, cluster).iloc[0]
    assert nearest["cluster"] != cluster and "soul" in nearest["tags"]


def test_examples_live_up_to_their_tag(run):
    assert len(example_users(run.model)) == len(example_histories(run.model)) == 4
    for tag, user in example_users(run.model).items():
        assert tag in run.profile(user).tags["tag"][:4].tolist()
    for tag, items in example_histories(run.model).items():
        assert items and all(tag in run.data.tag_lists[run.data.item_number(item)] for item in items)


def test_a_name_leaves_out_a_weak_tag(tiny):
    # Soul is on 2 of cluster 0's 8 units of weight, and folk on 4.5 of cluster 1's 5.5.
    assert [name.split(",")[0] for name in tiny.names] == ["jazz", "soul & folk", "metal"]
