import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.model.arguments import UnknownIdsWarning
from ecf_core.model.query import make_query
from ecf_core.model.recommend import driving_tastes
from ecf_core.model.recommender import Recommender
from tests.made_up import QUICK, dataset


def listed(model, user="ann", **steering):
    table = Recommender(model=model).recommend(user, steering=steering)
    return list(zip(table["item"], table["score"], strict=True))


def test_a_worked_list(tiny):
    assert listed(tiny) == [("d", 8.25), ("c", 4), ("e", 0)]


@pytest.mark.parametrize(
    ("steering", "expected"),
    [
        ({"clusters": {0: 0}}, [("c", 2), ("d", 0.25), ("e", 0)]),
        ({"clusters": {1: 10}}, [("c", 22), ("d", 10.5), ("e", 0)]),
        ({"drop": ["a"]}, [("c", 9), ("d", 5), ("e", 0)]),
        ({"require_tags": ["Folk", "soul"]}, [("c", 4)]),
        ({"exclude_tags": "folk"}, [("e", 0)]),
        ({"allow": ["a", "c"]}, [("c", 4)]),
        ({"allow": []}, []),
        ({"deny": "d"}, [("c", 4), ("e", 0)]),
    ],
)
def test_steering_changes_one_list_and_not_the_run(tiny, steering, expected):
    assert listed(tiny, **steering) == expected
    assert listed(tiny)[0] == ("d", 8.25)


@pytest.mark.parametrize(
    "steering", [{"clusters": {3: 1}}, {"clusters": {0: -1}}, {"drop": ["z"]}, {"require_tags": ["z"]}]
)
def test_bad_steering_is_refused(tiny, steering):
    with pytest.raises(ecf.EcfError):
        listed(tiny, **steering)


def test_turning_off_a_cluster_with_its_twins_silences_the_whole_group(run):
    tastes = driving_tastes(make_query(run.model, "u1"), 10)
    assert tastes["share"].sum() == pytest.approx(1)
    cluster = tastes["cluster"][0]
    group = np.flatnonzero(run.model.groups == run.model.groups[cluster])
    weights = make_query(
        run.model, "u1", steering=ecf.Steering(clusters={cluster: 0}, twins=True)
    ).user_weights
    assert len(group) > 1
    assert not weights[group].any() and weights.any()


def test_a_users_list_is_their_historys_list(run):
    history = run.data.items[run.data.likes[[run.data.user_number("u3")]].indices]
    by_user, by_history = run.recommend("u3"), run.recommend(history=history)
    pd.testing.assert_frame_equal(by_user.drop(columns="user"), by_history.drop(columns="user"))
    pd.testing.assert_frame_equal(by_user, run.recommend_all().query("user == 'u3'").reset_index(drop=True))


def test_ids_that_pandas_turned_into_floats_are_the_same_ids():
    run = ecf.train(dataset({"1": "10 20", "2": "20 30", "3": "30 40"}), QUICK)
    row = pd.DataFrame({"user": [1], "item": [30], "rating": [4.5]}).iloc[0]
    assert run.explain(row["user"], row["item"]).to_dict() == run.explain("1", "30").to_dict()
    floats = pd.Series([10, None, 20], dtype="float32").dropna()
    pd.testing.assert_frame_equal(run.recommend(history=floats), run.recommend(history=["10", "20"]))


def test_ids_are_the_users_own_and_never_row_numbers():
    run = ecf.train(
        dataset({"2": "a", "0": "b", "1": "c", "9007199254740993": "a b", "9007199254740992": "c b"}), QUICK
    )
    assert set(run.recommend(0)["item"]) == set(run.recommend("0")["item"]) == {"a", "c"}
    assert run.recommend(9007199254740993)["item"].tolist() == ["c"]
    assert run.recommend("9007199254740992")["item"].tolist() == ["a"]


def test_an_unknown_user_gets_near_matches(run):
    with pytest.raises(ecf.EcfError, match=r"Unknown user 'u1234'\. Did you mean 'u"):
        run.recommend("u1234")


def test_a_disliked_item_is_not_recommended():
    likes = pd.DataFrame(
        {"user": ["u1", "u1", "u2", "u2", "u2"], "item": list("ababc"), "rating": [5, 1, 5, 5, 4]}
    )
    run = ecf.train(ecf.read_dataset(likes, pd.DataFrame({"item": list("abc"), "tags": list("xyx")})), QUICK)
    assert run.recommend("u1")["item"].tolist() == ["c"]


def test_a_stock_list_may_name_items_that_the_run_lacks(run):
    stock = ["jazz-1", "jazz-2", *range(25)]
    with pytest.warns(UnknownIdsWarning, match="'9' and 15 more"):
        table = run.recommend(history=["folk-2"], steering=ecf.Steering(allow=stock))
    assert set(table["item"]) == {"jazz-1", "jazz-2"}


def test_a_table_is_not_taken_for_a_history_of_its_column_names(run):
    with pytest.raises(ecf.EcfError, match="one column"):
        run.recommend(history=pd.DataFrame({"item": ["jazz-1"]}))


def test_editing_a_result_leaves_the_run_alone(saved):
    questions = [
        saved.clusters,
        lambda: saved.members(0),
        lambda: saved.recommend("u1").rename(columns={"cluster_tags": "tags"}),
        lambda: saved.playlists("u1"),
        lambda: saved.explain("u1", "jazz-1").paths,
    ]
    before = [ask().to_json() for ask in questions]
    for ask in questions:
        ask()["tags"].map(list.clear)
    assert [ask().to_json() for ask in questions] == before


def test_unknown_items_in_a_history_are_named_and_the_rest_used(run):
    with pytest.warns(UnknownIdsWarning, match="'zzz'"):
        table = run.recommend(history=["jazz-1", "folk-2", "zzz"])
    pd.testing.assert_frame_equal(table, run.recommend(history=["folk-2", "jazz-1"]))


def test_an_empty_history_gets_popular_items_labelled_so(run):
    table = run.recommend(history=[], k=3)
    fans = run.data.popularity[run.data.items.get_indexer(table["item"])]
    assert fans.tolist() == sorted(run.data.popularity, reverse=True)[:3]
    assert table["reason"].str.contains("popularity").all()


@pytest.mark.parametrize(
    "arguments", [{}, *({"user": "u1", "k": k} for k in (0, 2.5, "3", None, True, np.nan))]
)
def test_a_muddled_question_is_refused(run, arguments):
    with pytest.raises(ecf.EcfError):
        run.recommend(**arguments)


@pytest.mark.parametrize("k", [3, 500])
@pytest.mark.parametrize(
    "steering",
    [
        None,
        ecf.Steering(clusters={0: 0, 1: 5}, drop=["jazz-1", "folk-2"], exclude_tags=["sad"], deny=["soul-3"]),
        ecf.Steering(boost_tags={"calm": 2}, any_tags=["jazz", "calm"]),
        ecf.Steering(repeats=True, caps={"cluster": 2}),
    ],
)
def test_everyones_lists_are_each_users_own(run, k, steering):
    def of_some(table):
        return table[table["user"].isin(users)].reset_index(drop=True)

    users = run.data.users[::20]
    own = pd.concat([run.recommend(user, k, steering=steering) for user in users], ignore_index=True)
    pd.testing.assert_frame_equal(of_some(run.recommend_all(k, steering=steering)), own, rtol=1e-4)
    bare = run.recommend_all(k, steering=steering, reasons=False)
    pd.testing.assert_frame_equal(of_some(bare), own.loc[:, :"score"], rtol=1e-4)
