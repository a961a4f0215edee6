import numpy as np
import pytest

import ecf_core as ecf
from ecf_core.arrays import unit_rows
from ecf_core.model.arguments import UnknownIdsWarning
from ecf_core.model.audiences import audience
from ecf_core.model.playlists import MOST_SIMILAR
from ecf_core.model.profiles import profile
from ecf_core.model.query import make_query
from tests.made_up import planted_tables

LIKES = planted_tables()[0]


def fans(style):
    return sorted(set(LIKES.loc[LIKES["item"].str.startswith(style), "user"]))


@pytest.mark.parametrize("user", ["u1", "u2", "u3"])
def test_playlists_are_unseen_varied_and_never_repeat_an_item(run, user):
    table = run.playlists(user, k=3, size=5)
    clusters = table["cluster"].unique()
    directions = unit_rows(run.forest.members[clusters])
    assert len(clusters) >= 2
    assert table["item"].is_unique
    assert not set(table["item"]) & set(LIKES.query("user == @user")["item"])
    assert np.triu((directions @ directions.T).toarray(), 1).max() <= MOST_SIMILAR
    for cluster, items in table.groupby("cluster")["item"]:
        assert 3 <= len(items) <= 5 and set(items) <= set(run.members(cluster)["item"])


def test_playlists_follow_a_history_and_its_steering(run):
    history = ["jazz-1", "jazz-2", "metal-1", "metal-2"]
    assert set(run.playlists(history=history, k=2)["tags"].str[0]) == {"jazz", "metal"}
    steered = run.playlists(history=history, steering=ecf.Steering(exclude_tags=["jazz"]))
    assert len(steered) and not steered["item"].str.startswith("jazz").any()
    assert run.playlists(history=[]).empty


def test_a_worked_profile(tiny):
    found = profile(make_query(tiny, "ann"))
    assert found.clusters[["cluster", "weight"]].to_numpy().tolist() == [[0, 2], [1, 0.5]]
    # Jazz is 7/8 of cluster 0 and 1.5/5.5 of cluster 1.
    assert found.tags.iloc[0].tolist() == ["jazz", pytest.approx((2 * 7 / 8 + 0.5 * 1.5 / 5.5) / 2.5)]


def test_exported_features_are_the_profiles(run):
    one = run.profile("u7")
    for by, kind, table in (("tags", "tag", one.tags), ("clusters", "cluster", one.clusters)):
        row = run.profiles(by).set_index("user").loc["u7"]
        np.testing.assert_allclose(
            row[[f"{kind}:{name}" for name in table[kind]]], table["weight"], rtol=1e-5
        )


def test_features_that_would_not_fit_in_memory_are_refused(run, monkeypatch):
    monkeypatch.setattr("ecf_core.model.profiles.MOST_CELLS", 100)
    with pytest.raises(ecf.EcfError, match="user_clusters"):
        run.profiles("clusters")


def test_worked_audiences(tiny):
    def ranked(cluster=None, item=None):
        return audience(tiny, cluster, None, item, 10, True)[["user", "score"]].to_numpy().tolist()

    assert ranked(cluster=1) == [["bob", 2], ["cy", 1], ["ann", 0.5]]
    assert ranked(item="d") == [["ann", 8.25], ["di", 2], ["bob", 1]]  # Cy has it already


def test_a_tags_audience_are_its_fans_each_with_a_true_reason(run):
    table = run.audience(tag="Opera", k=30)
    assert len(table) == 30 and set(table["user"]) <= set(fans("opera"))
    for row in table.itertuples():
        liked = run.model.titles[run.data.items.get_indexer(LIKES.query("user == @row.user")["item"])]
        assert row.reason.split("“")[2].split("”")[0] in liked


def test_look_alikes_find_the_other_fans_and_say_what_they_share(run):
    seeds, others = fans("techno")[:15], fans("techno")[15:]
    found = run.look_alikes(seeds, k=len(others))
    assert not set(found.users["user"]) & set(seeds)
    assert found.users["user"].isin(others).mean() > 0.85
    assert found.clusters["tags"][0][0] == "techno"


def test_an_audience_says_its_total_and_comes_whole(run):
    whole = run.audience(tag="jazz", k=None, reasons=False)
    assert run.audience(tag="jazz", k=3).attrs["total"] == len(whole) >= len(fans("jazz"))


def test_look_alikes_use_the_known_seeds_and_all_resemble_them(run):
    with pytest.warns(UnknownIdsWarning, match="'user', 'x'"):
        users = run.look_alikes(["user", *fans("techno")[:15], "x"], k=1000).users
    assert users.attrs == {"unknown": ["user", "x"], "total": len(users)}
    assert (users["score"] > 0).all() and len(users) < len(run.data.users) / 2


def test_bad_audience_questions_are_refused(run):
    for ask in (
        run.audience,
        lambda: run.audience(cluster=0, tag="jazz"),
        lambda: run.look_alikes([]),
        lambda: run.look_alikes(["x"]),
    ):
        with pytest.raises(ecf.EcfError):
            ask()
