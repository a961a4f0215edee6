"""Recency, trend and repeats, on a shop where Ann bought a cup three times and then a hoe."""

import pytest

import ecf_core as ecf
from tests.model.shop import scored, shop

SHOP = shop()


def test_a_later_like_counts_for_more_and_a_plain_history_is_one_basket():
    # Ann's mean votes are 6/2/2 for the kitchen and 6/2 for the garden. The rake is rising.
    assert scored(SHOP.recommend("ann", 3)) == [("rake", 7.5), ("jug", 4.5), ("mug", 3)]
    assert scored(SHOP.recommend(history=["hoe", "cup"], k=3)) == [("jug", 9), ("rake", 7.5), ("mug", 6)]


def test_a_history_goes_on_top_of_the_users_past():
    # The mug, the hoe and the cup are now the first, second and third latest: (6 + 6/3) / 3 and 6/2 / 3.
    table = SHOP.recommend("ann", 3, history=["mug"])
    assert table["item"].tolist() == ["jug", "pan", "rake"]
    assert table["score"].tolist() == pytest.approx([8, 8 / 3, 2.5])
    why = SHOP.explain("ann", "jug", history=["mug"]).score_by_history_item()
    assert why[["item", "recency"]].to_numpy().tolist() == [["mug", 1], ["cup", 3], ["hoe", 2]]
    assert why["part"].tolist() == pytest.approx([6, 2, 0])


def test_buying_an_item_again_makes_it_the_latest():
    assert scored(SHOP.recommend("ann", 3, history=["cup"])) == [("jug", 9), ("mug", 6), ("rake", 3.75)]


def test_a_dropped_like_no_longer_ages_the_earlier_ones():
    assert scored(SHOP.recommend("ann", 1, steering={"drop": ["hoe"]})) == [("jug", 18)]


def test_the_trend_is_a_factor_of_its_own():
    why = SHOP.explain("ann", "rake")
    assert why.printed().paths.iloc[0, 2:].to_dict() == {
        "user_weight": "3",
        "membership": "1",
        "trend": "2.5",
        "contribution": "7.50",
    }
    assert why.sentence == "Because of “Hoe”, also tagged garden. Rising this week, liked by 5 users."


def test_repeats_come_back_by_a_path_of_their_own():
    repeats = ecf.Steering(repeats=True)
    table = SHOP.recommend("ann", steering=repeats).set_index("item")
    assert table.loc[["cup", "hoe"], "reason"].tolist() == ["Had it before, 3 times.", "Had it before."]
    assert table.loc["jug", "score"] == 4.5
    cup, hoe = (SHOP.explain("ann", item, steering=repeats) for item in ("cup", "hoe"))
    own = [why.paths.set_index("name").loc["Had it before", "contribution"] for why in (cup, hoe)]
    assert own[0] > own[1] > 0
    assert cup.score == table.loc["cup", "score"] == pytest.approx(3 + own[0])
    assert cup.score_by_history_item()["part"].sum() == pytest.approx(cup.score)
    assert "cup" not in SHOP.recommend("ann", steering={"repeats": True, "drop": "cup"})["item"].tolist()


def test_an_item_in_no_cluster_can_be_a_repeat():
    why = SHOP.explain(history=["sled"], item="sled", steering={"repeats": True})
    assert (why.rank, why.paths["name"].tolist()) == (1, ["Had it before"])
    assert why.to_dict()["paths"][0]["contribution"] == why.score > 0


def test_an_unknown_user_gets_what_is_popular_or_rising_and_no_other_users_id(recwarn):
    found = SHOP.listing("anne", 2, history=["kite"], steering={"deny": ["kite", "vase"]})
    assert (found.popular, found.unknown_user, found.unknown_items) == (True, True, ["kite", "vase"])
    assert [(row["item"], row["kind"]) for row in found.items] == [("rake", "rising"), ("jug", "filler")]
    assert not recwarn
    with_basket = SHOP.listing("anne", 1, history=["cup"])
    assert (with_basket.popular, with_basket.items[0]["item"]) == (False, "jug")
