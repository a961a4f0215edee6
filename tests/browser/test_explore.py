import re

import pytest
from playwright.sync_api import expect

import ecf_core as ecf
from tests.browser.driver import CHART


@pytest.fixture
def records(artifacts):
    return ecf.load(artifacts / "records")


def test_why_shows_the_served_list_the_fewest_likes_and_a_graph_whose_labels_lead_on(visit, records):
    tab = visit("why")
    tab.choose("User", "User u12 ")
    listed = records.recommend("u12")
    for row in listed.itertuples():
        expect(tab.page.locator(f".st-key-recommendation-{row.rank}")).to_contain_text(row.reason)
    third, pick = tab.page.locator(".st-key-recommendation-3"), listed.iloc[2]
    tab.press("Show why", third)
    tab.press("Every path")
    tab.reload()
    shown = re.search(r"score ([\d.]+)", third.locator(CHART).text_content())[1]
    assert float(shown) == pytest.approx(pick["score"], rel=0.006)
    names = records.explain("u12", pick["item"]).paths["name"].tolist()
    assert tab.download("paths")["name"].tolist()[: len(names)] == names
    tab.click_point(third.locator(CHART).locator(".annotation", has_text="like Record").first)
    expect(tab.main.locator("h1")).to_have_text(names[0])
    tab.back()
    tab.follow("Try it without")
    gone = tab.page.locator(".st-key-original li", has=tab.page.get_by_text(pick["title"], exact=True))
    expect(gone.locator(".ecf-tag")).to_have_text("gone")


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
    tab.page.get_by_role("combobox", name="Why not this one?").focus()
    tab.page.keyboard.type(f"{last['title'].split()[1]}, RÉCORD\n")
    assert tab.in_address("item") == last["item"]
    expect(tab.main).to_contain_text(f"ranked {last['rank']} of 120")
    expect(tab.main).to_contain_text("its rank comes from popularity alone")
    lacking = records.explain(user, last["item"]).lacking
    assert tab.download("lacking-clusters")["name"].tolist() == lacking["name"].tolist()


def test_try_it_steers_beside_the_original(visit, records):
    tab = visit("try_it")
    history = ["opera-19", "metal-19"]

    def shows(side, user=None, **rules):
        titles = records.recommend(user, history=history, steering={"twins": True, **rules})["title"]
        expect(tab.page.locator(f".st-key-{side} strong")).to_have_text(titles.tolist())

    tab.choose("Titles you like", "Record 119")
    tab.press("Off", tab.page.locator(".st-key-tastes"))
    off = {int(tab.in_address("steer").removesuffix("=Off")): 0}
    tab.choose("Titles you like", "Record 59")
    shows("original")
    shows("steered", clusters=off)
    expect(tab.page.locator(".st-key-steered")).to_contain_text("new")
    tab.press("Reset steering")
    tab.choose("Ignore a like", "Record 59")
    tab.choose("Exclude a tag", "calm")
    tab.choose("Require a tag", "opera")
    shows("steered", drop=["metal-19"], exclude_tags=["calm"], require_tags=["opera"])
    for chip in ("Record 59", "opera"):
        tab.press(f"{chip} ×")
    tab.choose("Titles you like", "Record 59")
    tab.choose("On top of the past of", "User u12 ")
    tab.press("More rules")
    tab.choose("Boost a tag", "sad")
    tab.choose("Limit items from one", "cluster")
    tab.page.get_by_text("Allow repeats").click()
    tab.in_address("repeats")
    tab.reload()
    shows("steered", "u12", exclude_tags=["calm"], boost_tags={"sad": 2}, caps={"cluster": 2}, repeats=True)


def test_audiences_look_alikes_and_profiles(visit, records):
    tab = visit("audiences")
    tab.press("Tag", tab.main)
    tab.choose("Tag", "soul")
    users = records.audience(tag="soul", k=None)["user"].tolist()
    expect(tab.main).to_contain_text(f"{len(users)} of 240 users")
    assert tab.download("audience")["user"].tolist() == users and tab.file_name == "audience-soul.csv"
    tab.follow("1. User")
    expect(tab.page).to_have_url(re.compile(f"why.*user={users[0]}"))
    tab.go("audiences?view=Look-alikes&seed=u12&page=3")
    expect(tab.main).to_contain_text("21. User")
    tab.fill("Or paste user ids", "customer\nu3, u4\n" + "u3\n" * 1000)
    tab.press("Profiles")
    assert tab.download("tag-features").shape == (240, 1 + len(records.data.label_tags.names))
    tab.press("Look-alikes")
    tab.reload()
    expect(tab.main).to_contain_text("What sets 3 seed users apart")
    expect(tab.main).to_contain_text("Left out 1 unknown user: 'customer'")
    found = records.look_alikes(["u12", "u3", "u4"], None).users["user"].tolist()
    expect(tab.page.locator(".st-key-users a").first).to_have_text(f"1. User {found[0]}")
    assert tab.download("audience")["user"].tolist() == found


def test_nothing_is_cut_off_on_a_phone(visit):
    def right_edge(things):
        return things.evaluate_all("all => Math.max(...all.map(one => one.getBoundingClientRect().right))")

    tab = visit("why?run=odd", width=390)
    chart = tab.main.locator(CHART)
    expect(chart).to_contain_text("score")
    assert right_edge(chart.locator(".annotation")) <= right_edge(chart) <= 390
    assert right_edge(tab.main.locator(".st-key-url-view button")) <= 390
    tab.go("try_it?run=records&like=jazz-1")
    tab.page.get_by_role("combobox", name="Titles you like").fill("Record 59")
    tab.page.get_by_role("option", name="Record 59").click()
    tab.settle()
    tab.press("Off", tab.page.locator(".st-key-tastes"))  # the first tap after picking
    original, steered = (
        tab.page.locator(f".st-key-{side}").bounding_box() for side in ("original", "steered")
    )
    assert original["y"] == steered["y"] and steered["x"] + steered["width"] <= 390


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
