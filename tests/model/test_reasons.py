import json
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.model.forest import Forest
from ecf_core.model.recommender import Recommender
from ecf_core.model.votes import Votes
from tests.made_up import dataset
from tests.model.shop import shop
from tests.model.test_explain import histories

SHOP = shop()


@given(histories)
def test_a_reason_names_members_of_its_cluster_and_tags_that_they_share_with_the_pick(run, history):
    def tags_of(item):
        return set(run.data.label_tags.lists[run.data.item_number(item)])

    for row in run.recommend(history=history, k=4).query("kind == 'taste'").itertuples():
        assert re.findall("“(.*?)”", row.reason) == row.like_titles != []
        assert {row.item, *row.likes} <= set(run.members(row.cluster)["item"])
        assert set(row.likes) <= set(history) - {row.item}
        assert all(set(row.shared_tags) <= tags_of(item) for item in [row.item, *row.likes])
        behind = run.explain(history=history, item=row.item).history.query("cluster == @row.cluster")
        assert row.like_count == (behind["part"] > 0).sum()


def test_a_reason_comes_as_data_and_says_how_many_likes_are_behind_it():
    (row,) = SHOP.listing(history=["cup", "mug", "pan", "hoe"], k=1).items
    assert json.loads(json.dumps(row)) == {
        "rank": 1,
        "item": "jug",
        "title": "Jug",
        "score": 13.5,
        "reason": "Because of “Cup” and “Mug”, also tagged kitchen and china, and 1 more like.",
        "kind": "taste",
        "cluster": 0,
        "cluster_name": SHOP.names[0],
        "cluster_tags": ["kitchen", "china"],
        "shared_tags": ["kitchen", "china"],
        "likes": ["cup", "mug"],
        "like_titles": ["Cup", "Mug"],
        "like_count": 3,
        "trend": 1,
        "boost": 1,
    }


def test_a_like_that_only_votes_for_a_cluster_from_outside_is_not_named(tiny):
    memberships = csr_array(np.array([[1, 0], [0, 1], [0, 1], [0, 1], [0, 0]], np.float32))
    forest = Forest.from_tables(memberships, np.ones((5, 2), np.float32), [[], ["soul"]], 1, 2, "mean_relu")
    model = replace(tiny, forest=forest, atlas=tiny.atlas[:2])
    row = Recommender(model=model).listing(history=["a"], k=1).items[0]
    assert (row["kind"], row["likes"]) == ("nearby", [])
    assert row["reason"] == "From a neighbouring taste for soul, with 1 like behind it."


def test_a_personal_tag_is_no_reason(tiny):
    tags = {"a": "jazz|to-read", "b": "soul", "c": "folk", "d": "jazz|to-read", "e": "metal"}
    data = dataset({"ann": "a b", "bob": "c", "cy": "c d", "di": "e"}, tags)
    forest = replace(tiny.forest, labels=[["to-read", "jazz"], [], []])
    row = Recommender(model=replace(tiny, data=data, forest=forest)).listing("ann").items[0]
    assert (row["item"], row["shared_tags"]) == ("d", ["jazz"])


def test_the_cluster_of_popular_items_is_never_called_a_taste(tiny):
    everything = csr_array(np.ones((5, 1), np.float32))
    votes = Votes(np.ones((5, 1), np.float32), np.zeros((1, 1), np.float32), everything)
    forest = Forest(everything, np.ones(5, np.float32), votes, [[]], np.zeros(1, int), 1, "mean_relu")
    table = Recommender(model=replace(tiny, forest=forest, atlas=tiny.atlas[:1])).recommend("ann")
    assert set(table["reason"]) == {"Listed mainly by popularity, as no like is close to it."}


@pytest.mark.parametrize(
    ("item", "sentence"),
    [
        ("pan", "It misses the top 2, with 33% of the score that it would need."),
        ("sled", "It shares no taste with the history, so its rank comes from popularity alone."),
        ("cup", "It is not listed, as it is already in the history."),
    ],
)
def test_why_not_gets_no_approving_sentence(item, sentence):
    why = SHOP.explain("ann", item, k=2)
    assert (why.listed, why.sentence) == (False, sentence)


@pytest.mark.parametrize(
    ("template", "expected"),
    [
        ("Because you bought {likes}[ and {others}] [sale]", "Because you bought “Cup” [sale]"),
        ({"taste": "{title}: {tags}, {count}", "repeat": "Again?"}, "Jug: kitchen and china, 1 like"),
        ("100% %s \\1 $x", "100% %s \\1 $x"),
    ],
)
def test_a_template_words_the_reason(template, expected):
    assert SHOP.recommend(history=["cup"], template=template)["reason"][0] == expected


@pytest.mark.parametrize("template", ["{likes.__class__}", "{likes!r}", "{}", {"tasty": "x"}, 7, "x" * 2000])
def test_a_template_is_plain_text_with_known_fields(template):
    with pytest.raises(ecf.EcfError):
        SHOP.recommend("ann", template=template)


def test_a_title_is_never_read_as_a_template_or_as_html():
    data = replace(SHOP.data, titles=SHOP.data.titles + " {tags} [{others}] <b>")
    why = Recommender(model=replace(SHOP.model, data=data)).explain("ann", "jug", template="{likes}")
    assert why.sentence == "“Cup {tags} [{others}] <b>”"
    assert "<b>" not in why._repr_html_() and "Cup {tags} [{others}] &lt;b&gt;" in why._repr_html_()


def test_the_fewest_likes_in_a_worked_example():
    # Each kitchen like gives the jug 18 and the hoe gives the rake 15, so only the last one matters.
    assert SHOP.fewest_likes(history=["cup", "mug", "hoe"], item="jug", k=1)["item"].tolist() == [
        "cup",
        "mug",
    ]
    assert SHOP.fewest_likes("ann", "rake", k=1)["item"].tolist() == ["hoe"]
    assert SHOP.fewest_likes("ann", "pan", k=1).empty  # it is not in the list
    assert SHOP.fewest_likes("ann", "rake", k=5).empty  # it stays whatever goes


@pytest.mark.parametrize("user", ["u1", "u2", "u3", "u4"])
def test_a_pick_leaves_the_list_without_its_fewest_likes(run, user):
    def is_listed(drop):
        return item in run.recommend(user, steering={"drop": drop})["item"].tolist()

    item = run.recommend(user)["item"][0]
    fewest = run.fewest_likes(user, item)["item"].tolist()
    assert fewest and not is_listed(fewest)
    assert is_listed(fewest[1:])
