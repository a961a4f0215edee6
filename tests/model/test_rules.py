from collections import Counter

import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.model.arguments import read_ids
from tests.model.shop import scored, shop

SHOP = shop()
UNSTEERED = [("rake", 7.5), ("jug", 4.5), ("mug", 3), ("pan", 1.5), ("sled", 0)]


@pytest.mark.parametrize(
    ("steering", "expected"),
    [
        ({}, UNSTEERED[:3]),
        ({"any_tags": ["garden", "winter"]}, [("rake", 7.5), ("sled", 0)]),
        ({"ranges": {"Price": (5, 30)}}, UNSTEERED[1:4]),
        ({"ranges": {"price": (None, 9)}}, [("mug", 3)]),
        ({"boost_items": {"pan": 4}, "boost_tags": {"kitchen": 2}}, [("pan", 12), ("jug", 9), ("rake", 7.5)]),
        ({"caps": {"brand": 1}}, [("rake", 7.5), ("jug", 4.5), ("pan", 1.5)]),
        ({"caps": {"cluster": 1}}, [("rake", 7.5), ("jug", 4.5), ("sled", 0)]),
        ({"caps": {"tags": 1}, "deny": "rake"}, [("jug", 4.5), ("sled", 0)]),
    ],
)
def test_a_list_under_rules_is_the_best_that_obeys_them(steering, expected):
    assert scored(SHOP.recommend("ann", 3.0, steering=steering)) == expected
    for rank, (item, score) in enumerate(expected, 1):
        why = SHOP.explain("ann", item, steering=steering)
        assert (why.rank, why.score, why.paths["contribution"].sum()) == (rank, score, score)


def test_an_explanation_shows_the_boost_and_names_the_cap():
    why = SHOP.explain("ann", "mug", steering={"boost_tags": {"china": 1.5}, "caps": {"brand": 1}})
    assert why.printed().paths.iloc[0, 2:].tolist() == ["1.5", "2", "1.5", "4.50"]
    assert (why.rank, why.left_out) == (None, "over the cap on brand")


def test_a_boost_reorders_the_popular_list_too():
    assert SHOP.recommend(history=[], k=1, steering={"boost_items": {"pan": 9}})["item"].tolist() == ["pan"]


def test_a_capped_list_looks_as_deep_as_it_must(run):
    table = run.recommend("u1", 6, steering={"caps": {"cluster": 1}, "boost_tags": {"jazz": 1000}})
    assert len(table) == 6
    assert max(Counter(run.model.groups[table["cluster"].dropna()]).values()) == 1
    playlists = SHOP.playlists("ann", size=2, steering={"caps": {"brand": 1}})
    assert playlists["item"].tolist() == ["jug", "pan"]


def test_a_steering_made_of_one_shot_iterables_works_every_time():
    steering = ecf.Steering(deny=map(str.lower, ["RAKE"]), exclude_tags=iter(["china"]))
    assert [scored(SHOP.recommend("ann", steering=steering)) for _ in range(2)] == [UNSTEERED[3:]] * 2


@pytest.mark.parametrize(
    "steering",
    [
        {"deny": "stock.txt"},
        {"allow": ["kite"]},
        {"boost_items": {"kite": 2}},
        {"boost_tags": {"garden": -1}},
        {"boost_items": ["cup"]},
        {"clusters": {0: "much"}},
        {"ranges": {"brand": (1, 2)}},
        {"ranges": {"price": (2, 1)}},
        {"ranges": {"price": 5}},
        {"ranges": {"price": (float("nan"), 5)}},
        {"caps": {"colour": 1}},
        {"caps": {"brand": 0}},
        {"repeats": "no"},
        {"denied": ["cup"]},
        ["cup"],
    ],
    ids=str,
)
def test_a_rule_that_cannot_be_what_was_meant_is_refused(steering):
    with pytest.raises(ecf.EcfError):
        SHOP.recommend("ann", steering=steering)


def test_a_history_of_nothing_but_unknown_items_is_refused():
    with pytest.raises(ecf.EcfError, match="none of the items in the history: 'kite'"):
        SHOP.recommend(history=["kite"])


@pytest.mark.parametrize(
    "text", ["jug\r\n\r\nrake\r\n", "jug, rake", "\ufeffItem ID\njug\nrake", "stock;item\n0;jug\n0;rake\n"]
)
def test_a_list_comes_from_a_file_in_its_usual_forms(tmp_path, text):
    (tmp_path / "out.txt").write_text(text, encoding="utf-8", newline="")
    assert scored(SHOP.recommend("ann", steering={"deny": tmp_path / "out.txt"})) == UNSTEERED[2:]


def test_a_list_comes_from_a_workbook_or_parquet(tmp_path):
    pd.DataFrame({"stock": [0, 0], "item": [7, 12]}).to_excel(tmp_path / "out.xlsx", index=False)
    pd.DataFrame({"item_id": [7, 12]}).to_parquet(tmp_path / "out.parquet")
    assert [ecf.Steering(deny=file).deny for file in tmp_path.iterdir()] == [("7", "12")] * 2


def test_a_table_whose_id_column_is_unclear_is_refused(tmp_path):
    (tmp_path / "stock.csv").write_text("7,12\n12,7\n")
    with pytest.raises(ecf.EcfError, match="which column"):
        read_ids(tmp_path / "stock.csv", "item")


def test_similar_items_are_the_list_for_that_item_alone(run):
    steering = {"exclude_tags": "sad"}
    one = run.similar_items("jazz-1", 5, steering=steering)
    alone = run.recommend(history=["jazz-1"], k=5, steering=steering)
    pd.testing.assert_frame_equal(one.drop(columns="of"), alone.drop(columns="user"))
    for reasons in (True, False):
        every = run.similar_all(5, steering=steering, reasons=reasons)
        assert len(every) == 5 * len(run.data.items) and (every["of"] != every["item"]).all()
        pd.testing.assert_frame_equal(
            every.query("of == 'jazz-1'").reset_index(drop=True), one[every.columns], rtol=1e-4
        )
