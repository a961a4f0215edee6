import re
from dataclasses import replace

import pandas as pd
import pytest
from playwright.sync_api import expect

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.model.changes import Changes
from tests.browser.driver import CHART, HOSTILE
from tests.model.test_trends import dated_tables

NAMES_ON_MAP = ".textpoint text:visible"
DOTS = ".scatterlayer .point"


@pytest.fixture
def records(artifacts):
    return ecf.load(artifacts / "records")


def with_data(run, likes, items):
    """The same clusters over other columns, which saves a training."""
    return replace(run, model=replace(run.model, data=ecf.read_dataset(likes, items)), folder=None)


def test_from_a_broad_taste_to_a_niche_to_an_item_and_back_by_the_trail(visit, records):
    tab, tastes = visit(), records.broad_tastes()
    cards, title = tab.page.locator(".st-key-cards a"), tab.main.locator("h1")
    expect(cards).to_have_text(tastes["name"].tolist())
    expect(tab.main.locator(NAMES_ON_MAP)).to_have_count(len(tastes))
    tab.click_point(tab.main.locator(NAMES_ON_MAP).nth(1))
    expect(title).to_have_text(tastes["name"][1])
    niches = records.niches(tastes["broad_taste"][1], twins=False)
    expect(cards).to_have_text(niches["name"].tolist())

    tab.click_point(tab.main.locator(DOTS).first)
    cluster = niches.iloc[0]
    expect(title).to_have_text(cluster["name"])
    expect(tab.main.locator(".ecf-tag").first).to_have_text(
        f"{cluster['tags'][0]} {cluster['shares'][0]:.0%}"
    )
    members = records.members(cluster["cluster"])
    assert tab.download("members")["item"].tolist() == members["item"].tolist()
    tab.click_first_row("members")
    expect(title).to_have_text(members["title"][0])
    assert tab.download("similar-items")["item"][0] == records.similar_items(members["item"][0])["item"][0]
    tab.back()
    tab.follow(tastes["name"][1])
    expect(title).to_have_text(tastes["name"][1])
    tab.follow("All tastes")
    expect(cards).to_have_text(tastes["name"].tolist())


def test_search_then_rename_here_and_in_a_spreadsheet(visit, records, tmp_path):
    tab = visit()
    cards, found = tab.page.locator(".st-key-cards a"), records.clusters("jazz", twins=False)
    tab.fill("Search", "JAZZ")
    expect(cards).to_have_text(found["name"].tolist())
    expect(tab.main.locator(".ecf-why")).to_have_text(found["why"].tolist())
    tab.page.get_by_text("Near-twins").first.click()
    tab.settle()
    tab.choose("Tree", "1")
    tab.choose("Sort by", "Name")
    tab.reload()
    listed = records.clusters("jazz", tree=1).sort_values("name", key=lambda names: names.str.casefold())
    assert tab.download("clusters")["name"].tolist() == listed["name"].tolist()

    tab.follow(listed["name"].iloc[0])
    tab.press("Rename", tab.main)
    box = tab.page.get_by_placeholder("Empty for the automatic name")
    box.fill("Late night")
    tab.press("Save")
    expect(tab.main.locator("h1")).to_have_text("Late night")
    expect(box).to_be_hidden()

    tab.go("?search=early")
    expect(tab.main).to_contain_text("No cluster matches")
    tab.press("Edit names")
    tab.download("names").replace("Late night", "Early morning").to_csv(
        edited := tmp_path / "edited.csv", index=False
    )
    tab.page.locator(".st-key-edited-names input").set_input_files(edited)
    tab.page.wait_for_load_state("networkidle")
    tab.press("Import names")
    expect(cards).to_have_text(["Early morning"])


def test_trends_changes_and_pictures(visit, records, artifacts, server):
    likes, items = dated_tables()
    dated = with_data(records, likes, items.assign(photo=server.address + "favicon.png?" + items["item"]))
    born = pd.DataFrame({"cluster": [3], "change": "born", "similarity": [None]})
    dated.last_update = Changes(born, 0.25)
    dated.save(artifacts / "dated")

    tab = visit("trends?run=records")
    expect(tab.main).to_contain_text("Trends need a date")
    tab.go("trends?run=dated")
    expect(tab.main).to_contain_text("1 born, 0 retired, 0 drifted, 0 kept. 25% of")
    assert tab.download("changes")["name"].tolist() == [records.names[3]]
    rising = tab.page.locator(".st-key-rising")
    expect(rising.locator("a").first).to_contain_text(re.compile("jazz", re.IGNORECASE))
    expect(tab.main.locator("img")).to_have_count(0)
    tab.page.get_by_text("Pictures (from other computers)").click()
    expect(rising.locator("img").first).to_have_attribute("src", re.compile("favicon.png.jazz"))

    tab.press("Niches")
    top = dated.trends().iloc[0]
    tab.follow(top["name"])
    expect(tab.main).to_contain_text("Rising")
    behind = tab.download("items-behind")
    assert (
        behind["item"].tolist() == dated.items_behind(top["cluster"])["item"].tolist() and "picture" in behind
    )


def test_the_report_works_offline_and_holds_no_user_and_no_markup(
    visit, chromium, records, artifacts, tmp_path
):
    likes, items = dated_tables()
    likes["user"] = "customer-" + likes["user"]
    trap = "</script><img src=x onerror=alert(1)>"
    items["title"] = items["title"] + f" {HOSTILE} {trap}"
    shop = with_data(records, likes, items)
    shop.rename_cluster(shop.clusters("jazz")["cluster"][0], trap)
    shop.save(artifacts / "shop")
    assert main(["report", "--run", "shop", "--out", str(tmp_path / "shop.html")]) == 0
    tab = visit("?run=shop")
    with tab.page.expect_download() as caught:
        tab.press("Report to share")
    text = (tmp_path / "shop.html").read_text("utf-8")
    assert caught.value.path().read_text("utf-8") == text and "customer-" not in text

    with chromium.new_page() as page:
        faults, requests = [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "shop.html").as_uri())
        tastes = shop.broad_tastes()
        expect(page.locator(NAMES_ON_MAP)).to_have_count(len(tastes))
        page.locator(DOTS).first.click(force=True)
        expect(page.locator("h1")).to_have_text(tastes["name"][0])
        page.get_by_label("Search").fill("JAZZ")
        expect(page.locator(".cards a").first).to_have_text(trap)
        page.get_by_label("Search").fill("119 record")
        page.locator(".cards a").first.click()
        expect(page.locator("h1")).to_have_text(shop.clusters_of("opera-19")["name"][0])
        expect(page.locator("table", has_text=f"Record 119 {HOSTILE} {trap}")).to_be_visible()
        page.get_by_role("link", name="Trends").click()
        expect(page.locator(CHART).first).to_contain_text(re.compile("jazz", re.IGNORECASE))
        page.get_by_role("link", name="Accuracy").click()
        expect(
            page.locator("table", has_text=f"{shop.manifest.metrics['ecf']['ndcg@10']:.3f}")
        ).to_be_visible()
        assert not faults and len(requests) == 1 and not page.locator("img").count()
