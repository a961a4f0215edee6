import shutil
import socket
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient

import ecf_core as ecf
from ecf_core.cli.serve import serve
from ecf_core.http import schemas, server
from ecf_core.http.api import make_api
from ecf_core.http.following import Follower, Served
from ecf_core.store.artifacts import delete_run, rename_run
from ecf_core.store.manifest import Parent
from tests.made_up import QUICK


def client_of(served, hosts=("localhost",), key=None):
    return TestClient(make_api(served, hosts, key), base_url="http://localhost:8000")


@pytest.fixture(scope="module")
def client(run):
    return client_of(lambda: Served("records", run))


def items(answer):
    return [row["item"] for row in answer.json()["items"]]


def test_answers_are_the_librarys_and_have_the_documented_shapes(client, run):
    shapes = {
        "/recommend?user=u1&k=3": schemas.Recommendations,
        "/recommend": schemas.Recommendations,
        "/similar?item=jazz-1": schemas.Recommendations,
        "/explain?user=u1&item=jazz-1&likes=2": schemas.Explanation,
        "/clusters?search=jazz&k=2": schemas.Clusters,
        "/clusters/0?k=2&offset=1": schemas.Members,
        "/health": schemas.Health,
    }
    mine, _, similar, why, found, members, _ = (
        shape.model_validate_json(client.get(path).content, strict=True) for path, shape in shapes.items()
    )
    expected = run.recommend("u1", 3)[["item", "score", "reason"]].to_numpy().tolist()
    assert [[row.item, row.score, row.reason] for row in mine.items] == expected
    assert [row.item for row in similar.items] == run.similar_items("jazz-1")["item"].tolist()
    assert sum(path["contribution"] for path in why.paths) == pytest.approx(run.explain("u1", "jazz-1").score)
    assert all(len(path["history"]) == 2 for path in why.paths)
    assert [row.cluster for row in found.clusters] == run.clusters("jazz")["cluster"][:2].tolist()
    assert [row.item for row in members.items] == run.members(0)["item"][1:3].tolist()


def test_a_query_string_and_a_body_state_the_same_rules(client, run):
    rules = {
        "deny": ["jazz-2", "jazz-3"],
        "any_tags": ["jazz", "soul"],
        "boost_tags": {"soul": 3},
        "caps": {"cluster": 4},
    }
    expected = run.recommend("u1", history=["jazz-1"], steering=rules)["item"].tolist()
    query = "user=u1&history=jazz-1&deny=jazz-2,jazz-3&any_tags=jazz&any_tags=soul"
    query += "&boost_tags=soul=3&caps=cluster=4"
    posted = client.post(
        "/recommend", json={"user": "u1", "history": ["jazz-1"], "template": "Bought {like}", **rules}
    )
    assert items(client.get(f"/recommend?{query}")) == items(posted) == expected
    assert posted.json()["items"][0]["reason"].startswith("Bought “Record")
    assert items(client.get("/recommend?user=u1&allow=")) == []


def test_unknown_ids_come_back_and_no_answer_names_another_user(client):
    answer = client.post(
        "/recommend", json={"user": "u1x", "history": [7], "deny": ["gone"], "drop": ["old"]}
    ).json()
    assert answer["unknown_user"] and answer["popular"] and len(answer["items"]) == 10
    assert sorted(answer["unknown_items"]) == ["7", "gone", "old"]
    assert client.get("/similar?item=new").json()["unknown_items"] == ["new"]
    why = client.get("/explain?user=u1x&item=jazz-1")
    assert why.json()["unknown_user"] and '"u1"' not in why.text


@pytest.mark.parametrize(
    ("request_", "status", "words"),
    [
        ("/recommend?k=501", 422, "k: Input should be less than or equal to 500"),
        ("/recommend?denny=jazz-1", 422, "denny: There is no such argument"),
        ("/recommend?user=a&user=b", 422, "Give user once"),
        ("/recommend?ranges=price=5", 422, "COLUMN=LEAST:MOST"),
        ("/recommend?ranges=price=5:", 422, "no column of numbers called 'price'"),
        ("/recommend?boost_tags=jazz=nan", 422, "must be from 0"),
        ("/recommend?any_tags=jazzz", 422, "Unknown tag 'jazzz'."),
        ("/recommend?template={__class__}", 422, "no field"),
        (f"/recommend?deny={'1,' * 8000}", 414, "by POST"),
        ("/similar", 422, "item: Field required"),
        ("/explain?user=u1&item=jazz", 404, "Unknown item 'jazz'."),
        ("/clusters/9999", 404, "Unknown cluster"),
        ({"json": {"history": ["jazz-1"] * 1001}}, 422, "at most 1000"),
        ({"json": {"user": True}}, 422, "user:"),
        ({"json": ["u1"]}, 422, "body: Send a JSON object"),
        ({"content": b" " * 1_000_001}, 413, "1,000,000 bytes"),
        ({"content": [b" " * 600_000] * 2}, 413, "1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_one_short_line(client, request_, status, words):
    answer = client.get(request_) if isinstance(request_, str) else client.post("/recommend", **request_)
    assert answer.status_code == status and words in answer.json()["detail"] and len(answer.text) < 250


def test_the_host_and_the_key_are_checked(client, run):
    assert client.get("/health", headers={"Host": "localhost.example:8000"}).status_code == 400
    keyed = client_of(lambda: Served("records", run), None, "a long secret")
    sent = ["", "Bearer ", "Bearer a long", "Basic a long secret", "Bearer a long secret"]
    statuses = [keyed.get("/recommend", headers={"Authorization": key}).status_code for key in sent]
    assert statuses == [401, 401, 401, 401, 200]
    assert keyed.get("/openapi.json").json()["components"]["securitySchemes"]


def test_any_address_but_loopback_needs_a_key_before_a_socket_is_opened(monkeypatch):
    monkeypatch.setattr(socket, "create_server", opened := Mock())
    monkeypatch.setenv(server.KEY_VARIABLE, " ")
    for address in ("0.0.0.0", "::"):
        with pytest.raises(ecf.EcfError, match=server.KEY_VARIABLE):
            serve(host=address)
    assert not opened.called
    assert server.listen("0.0.0.0", 0, "a key")[1] is None and "localhost" in server.listen("::1", 0, None)[1]


def test_the_reference_loads_nothing_from_another_host(client):
    page = client.get("/docs").text
    assert "http:" not in page and "https:" not in page
    assert client.get("/docs/static/swagger-ui-bundle.js").status_code == 200
    parameters = client.get("/openapi.json").json()["paths"]["/recommend"]["get"]["parameters"]
    assert {"user", "k", "deny", "ranges"} <= {parameter["name"] for parameter in parameters}


def test_it_follows_names_replacements_and_updates_and_outlasts_damage(saved, artifacts):
    follower, pinned = Follower(None), Follower("records", follow_updates=False)
    client = client_of(lambda: follower.served)

    def health():
        follower.refresh()
        answer = client.get("/health").json()
        assert len(items(client.get("/recommend?user=u1"))) == 10
        return answer["run"], answer["status"]

    other = ecf.train(saved.data, QUICK.changed(seed=1))
    other.save(artifacts / "experiment")
    saved.suggest_tags()
    assert not follower.refresh()
    saved.rename_cluster(0, "Mine")
    assert follower.refresh() and client.get("/clusters/0").json()["name"] == "Mine"

    parent = Parent(name="records", created=saved.manifest.created, updated=True)
    other.manifest = other.manifest.model_copy(update={"parent": parent})
    delete_run("experiment")
    other.save(artifacts / "week-2")
    weights = artifacts / "week-2" / "weights.safetensors"
    whole = weights.read_bytes()
    weights.write_bytes(whole[:-8])
    assert health() == ("records", "stale") and "'week-2' is damaged" in follower.served.problem
    weights.write_bytes(whole)
    assert health() == ("week-2", "ok")
    pinned.refresh()
    assert pinned.served.name == "records"
    delete_run("records")
    rename_run("week-2", "live")
    assert health() == ("live", "ok")
    shutil.rmtree(artifacts / "live")
    assert health() == ("live", "stale")
