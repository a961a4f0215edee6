import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

import ecf_core as ecf
from tests.browser.driver import CHART, HOSTILE

JOINER = "\u2060"
ODD = quote(HOSTILE, safe="")
VIEWS = [
    "?search=localhost",
    "cluster?cluster=0",
    "item?item=jazz-1",
    f"why?user={ODD}",
    "why?view=History+and+tastes",
    "why?view=Playlists",
    "try_it?",
    "try_it?like=jazz-1&like=soul-1&drop=soul-1",
    "missing_tags?least=0",
    "missing_tags?view=Decisions",
    "audiences?of=Tag",
    f"why?user=no{ODD}",
]


def test_users_text_shows_as_typed_on_every_page(visit, artifacts):
    ecf.load(artifacts / "odd").tag_decisions.accept([("jazz-1", f"{HOSTILE} soul")])
    tab = visit()
    for view in VIEWS:
        tab.go(f"{view}&run=odd")
        expect(tab.main).to_contain_text("$a$")
        text = tab.main.inner_text().replace(JOINER, "")
        assert HOSTILE in text and "😄" not in text, view
        assert not tab.page.locator(
            "[data-testid=stMain] :is(img, b, .katex, a[href^='http://localhost'])"
        ).count(), view


def test_users_text_shows_as_typed_in_figures(visit):
    tab = visit("why?run=odd")
    expect(tab.main.locator(CHART)).to_contain_text("<b>$a$</b>")
    tab.go("?run=odd&broad=0")
    tab.hover_point(tab.main.locator(".scatterlayer .point").last)
    expect(tab.page.locator(".hovertext")).to_contain_text("![x](http://localhost:9/x.png)")
    assert not tab.page.locator(".hovertext a").count()


def test_a_formula_stays_text_in_a_download_and_long_ids_stay_apart(visit, artifacts):
    tab, odd = visit("try_it?run=odd&like=jazz-1&view=Playlists"), ecf.load(artifacts / "odd")
    tab.go(f"cluster?run=odd&cluster={odd.clusters_of('jazz-0')['cluster'][0]}")
    assert "'=1+1" in tab.download("members")["title"].tolist()
    tab.go("why?run=odd")
    for user in ("9007199254740993", "9007199254740992"):
        tab.choose("User", user)
        listed = tab.download("recommendations")
        assert (
            set(listed["user"]) == {user} and listed["item"].tolist() == odd.recommend(user)["item"].tolist()
        )


def test_nonsense_in_an_address_gives_the_usual_view_or_one_message(visit):
    tab = visit()
    for address, shown in (
        ("?tree=99&page=-1&order=x&twins=2", "Taste clusters"),
        ("?run=../../etc", "Taste clusters"),
        ("cluster?cluster=1e9", "Unknown cluster"),
        ("cluster", "Taste clusters"),
        ("item?item=zzz", "Unknown item"),
        ("why?user=zzz", "Unknown user"),
        ("why?view=zzz&item=zzz", "1. Record"),
        ("try_it?like=jazz-1&like=zzz&steer=99%3DUp&steer=x&require=zzz", "Original"),
        ("audiences?of=Item&item=zzz&size=99999999999", "Unknown item 'zzz'"),
    ):
        tab.go(address)
        expect(tab.main).to_contain_text(shown)


def test_a_deleted_or_damaged_run_is_named_and_the_other_opens(visit, artifacts, stock):
    tab = visit("why?run=records")
    shutil.move(artifacts / "records", artifacts / "broken")
    (artifacts / "broken" / "manifest.json").write_text("{")
    tab.press("Random")
    expect(tab.sidebar).to_contain_text("no run called 'records'")
    expect(tab.sidebar).to_contain_text("'broken' is damaged")
    expect(tab.main).to_contain_text(HOSTILE)
    shutil.copytree(stock / "records", artifacts / "newest")
    (artifacts / "newest" / "clusters.parquet").write_text("")
    tab.go("why")
    expect(tab.sidebar).to_contain_text("'newest' is damaged")
    expect(tab.main).to_contain_text(HOSTILE)


@pytest.mark.parametrize(
    ("theme", "background"), [("light", "rgb(255, 255, 255)"), ("dark", "rgb(18, 20, 28)")]
)
def test_both_themes_apply_and_a_narrow_window_needs_no_side_scrolling(visit, theme, background):
    tab = visit(width=800, theme=theme)
    expect(tab.page.get_by_test_id("stApp")).to_have_css("background-color", background)
    for address in ("", "why", "try_it?like=jazz-1", "audiences", "data"):
        tab.go(address)
        assert tab.main.evaluate("main => main.scrollWidth <= main.clientWidth"), address
