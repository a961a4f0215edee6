"""Back, a reload, the top bar and a switch of runs keep the view."""

import shutil

from playwright.sync_api import expect

import ecf_core as ecf
from tests.browser.driver import CHART


def steps(tab):
    return tab.page.evaluate("history.length")


def test_a_click_or_enter_on_a_similar_item_opens_it_once(visit, artifacts):
    records = ecf.load(artifacts / "records")
    tab = visit("item?run=records&item=jazz-1")
    title, before = tab.main.locator("h1").inner_text(), steps(tab)
    tab.click_first_row("similar-items", below=2)
    third = records.similar_items("jazz-1").iloc[2]
    expect(tab.main.locator("h1")).to_have_text(third["title"])
    assert (tab.in_address("item"), steps(tab)) == (third["item"], before + 1)
    tab.back()
    expect(tab.main.locator("h1")).to_have_text(title)
    tab.page.locator(".st-key-table-similar-items").get_by_role("button", name="Fullscreen").focus()
    for key in ("Tab", "ArrowDown", "ArrowDown", "Enter"):  # only the last may lead away
        assert tab.in_address("item") == "jazz-1"
        tab.page.keyboard.press(key)
        tab.settle()
    expect(tab.main.locator("h1")).to_have_text(third["title"])


def test_the_top_bar_and_back_keep_each_pages_view(visit, artifacts):
    shutil.copytree(artifacts / "records", artifacts / "twin")
    tab = visit("try_it?run=records&like=jazz-1&like=soul-1")
    tab.press("Off", tab.page.locator(".st-key-tastes"))
    steered, steer = tab.page.url, tab.in_address("steer")
    tab.follow("Why")
    tab.choose("User", "User u12 ")
    tab.back()
    tab.back()
    expect(tab.page).to_have_url(steered)
    expect(tab.page.locator(".st-key-steered strong")).to_have_count(10)
    tab.follow("Why")
    tab.choose("User", "User u12 ")
    tab.follow("Try it")
    expect(tab.page).to_have_url(steered)

    tab.choose("Run", "twin")
    assert (tab.in_address("run"), tab.in_address("steer"), tab.in_address("like")) == (
        "twin",
        steer,
        "jazz-1",
    )
    tab.follow("Why")
    assert (tab.in_address("run"), tab.in_address("user")) == ("twin", "u12")
    tab.choose("User", "User u1 ")
    tab.choose("Run", "odd")  # which has no such user
    expect(tab.page.get_by_text("has no match in odd")).to_be_visible()
    expect(tab.page.locator(".st-key-recommendation-1")).to_be_visible()
    tab.back()
    assert (tab.in_address("run"), tab.in_address("user")) == ("twin", "u1")


def test_back_from_the_graph_finds_the_same_card_and_the_same_question(visit, artifacts):
    missed = ecf.load(artifacts / "records").recommend("u12", k=11)["item"][10]
    for address in (
        "why?run=records&user=u12",
        f"why?run=records&user=u12&view=Why+not%E2%80%A6%3F&item={missed}",
    ):
        tab = visit(address)
        if "view" not in address:
            tab.press("Show why", tab.page.locator(".st-key-recommendation-3"))
        asked = tab.page.url
        tab.click_point(tab.main.locator(CHART).locator(".scatterlayer .point").nth(2))
        expect(tab.main).to_contain_text("Liked by")
        tab.back()
        expect(tab.page).to_have_url(asked)
