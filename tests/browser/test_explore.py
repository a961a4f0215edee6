import re

import pytest
from playwright.sync_api import expect

import ecf_core as ecf


@pytest.fixture
def records(artifacts):
    return ecf.load(artifacts / "records")


def test_why_shows_the_served_list_and_a_graph_that_leads_to_the_cluster(visit, records):
    tab = visit("why")
    tab.choose("User", "User u12 ")
    listed = records.recommend("u12")
    for row in listed.itertuples():
        expect(tab.page.locator(f".st-key-recommendation-{row.rank}")).to_contain_text(row.reason)
    third = tab.page.locator(".st-key-recommendation-3")
    tab.press("Show why", third)
    tab.reload()
    shown = re.search(r"score ([\d.]+)", third.locator(".annotation", has_text="score").text_content())[1]
    assert float(shown) == pytest.approx(listed["score"][2], rel=0.006)
    paths = records.explain("u12", listed["item"][2]).paths
    tab.press("paths")
    assert tab.download("paths")["name"].tolist() == paths["name"].tolist()
    tab.click_point(third.locator(".scatterlayer .point").nth(6))  # after the user, the item and four likes
    expect(tab.main.locator("h1")).to_have_text(paths["name"][0])


def test_examples_history_playlists_and_why_not(visit, records):
    tab = visit("why")
    tab.press("Random")
    assert tab.in_address("user") in records.data.users
    tab.press(" fan")
    user = tab.in_address("user")
    tab.press("History and tastes")
    assert len(tab.download("history")) == records.data.likes[[records.data.user_number(user)]].nnz
    expect(tab.main).to_contain_text(records.profile(user).clusters["name"][0])
    tab.press("Playlists")
    assert tab.download("playlists")["item"].tolist() == records.playlists(user)["item"].tolist()
    tab.press("Why not")
    last = records.recommend(user, k=120).iloc[-1]
    tab.choose("Why not this one?", last["title"])
    asked = records.explain(user, tab.in_address("item"))
    expect(tab.main).to_contain_text(f"ranked {asked.rank} of 120")
    assert tab.download("lacking-clusters")["name"].tolist() == asked.lacking["name"].tolist()


def test_try_it_steers_beside_the_original(visit, records):
    tab = visit("try_it")
    tab.choose("Titles you like", "Record 119")
    tab.choose("Titles you like", "Record 59")
    history = ["opera-19", "metal-19"]

    def shows(side, **steering):
        titles = records.recommend(history=history, steering=ecf.Steering(twins=True, **steering))["title"]
        expect(tab.page.locator(f".st-key-{side} strong")).to_have_text(titles.tolist())

    shows("original")
    tab.press("Off", tab.page.locator(".st-key-tastes"))
    off = {int(tab.in_address("steer").removesuffix("=Off")): 0}
    shows("steered", clusters=off)
    expect(tab.page.locator(".st-key-steered")).to_contain_text("new")
    tab.press("Reset steering")
    tab.choose("Ignore a like", "Record 59")
    tab.choose("Exclude a tag", "calm")
    tab.choose("Require a tag", "opera")
    tab.reload()
    shows("steered", drop=["metal-19"], exclude_tags=["calm"], require_tags=["opera"])
    shows("original")


def test_audiences_look_alikes_and_profiles(visit, records):
    tab = visit("audiences")
    tab.press("Tag", tab.main)
    tab.choose("Tag", "soul")
    users = records.audience(tag="soul", k=100)["user"].tolist()
    assert tab.download("audience")["user"].tolist() == users
    tab.press("Look-alikes")
    tab.choose("Seed users", "User u12 ")
    tab.press("Paste a list")
    tab.fill("One id on each line", "u3\nu4\n")
    expect(tab.main).to_contain_text("What sets 3 seed users apart")
    found = records.look_alikes(["u12", "u3", "u4"], 100).users["user"].tolist()
    assert tab.download("audience")["user"].tolist() == found
    tab.press("Profiles")
    assert tab.download("tag-features").shape == (240, 11)
    tab.go("audiences?of=Tag&tag=soul")
    tab.follow("1. User")
    expect(tab.page).to_have_url(re.compile(f"why.*user={users[0]}"))


def test_a_change_made_before_the_last_is_answered_keeps_both(visit, records):
    tab = visit("?broad=all")
    with tab.answers_held() as await_answer:
        tab.main.locator(".st-key-url-search input").fill("jazz")
        tab.page.keyboard.press("Enter")
        await_answer("search=jazz")
        tab.page.get_by_text("Near-twins").first.click()
        await_answer("twins=True")
    assert (tab.in_address("twins"), tab.page.url.count("search=jazz")) == ("True", 1)
    assert set(tab.download("clusters")["name"]) == set(records.clusters("jazz")["name"])
