import re

from playwright.sync_api import expect

import ecf_core as ecf
from ecf_core.tags.decisions import TagDecisions
from tests.made_up import planted_tables


def test_review_missing_tags_undo_and_retrain_with_them(visit, artifacts):
    likes, items = planted_tables()
    retitled = ecf.read_dataset(likes, items.assign(title="Old " + items["title"]), name="last year")
    TagDecisions(retitled).reject([("folk-1", "metal")])
    tab = visit("missing_tags?least=0")
    tab.press("Find missing tags")
    expect(tab.main).to_contain_text("In a test on this data")
    run = ecf.load(artifacts / "records")
    first, second = run.missing_tags()[:2].itertuples()
    top = tab.page.locator(".st-key-suggestion-0")
    expect(top).to_contain_text(first.evidence)
    tab.press("Accept", top)
    expect(top).to_contain_text(second.evidence)
    tab.choose("Tag", "opera")
    expect(tab.main).to_contain_text("That is over all tags and items")
    count = len(run.missing_tags(tag="opera"))
    tab.press(f"Reject all {count}")
    expect(tab.main).to_contain_text(f"Takes back rejecting {count} tags.")
    tab.main.get_by_role("button", name="Undo").dblclick(delay=100)
    expect(tab.main).to_contain_text(f"Restores rejecting {count} tags.")
    tab.press("Redo")
    expect(tab.main).to_contain_text(f"1 accepted, {count} rejected, 1 not applied")

    tab.page.set_viewport_size({"width": 390, "height": 800})
    tab.go("missing_tags?least=0")
    card, evidence = top.bounding_box(), top.locator(".ecf-text").bounding_box()
    assert evidence["width"] > 0.85 * card["width"]
    tab.press("Decisions")
    tab.press(re.compile("same items: apply 1 decision"))
    expect(tab.main).to_contain_text(f"1 accepted, {count + 1} rejected")
    assert first.tag in tab.download("corrected-items").set_index("item")["tags"][first.item].split("|")
    tab.page.set_viewport_size({"width": 1280, "height": 800})
    tab.press("Retrain with accepted tags")
    expect(tab.page.locator("body")).to_contain_text("Training: done")
    tab.go("missing_tags?run=records-2&view=Decisions")
    expect(tab.main).to_contain_text("This run was trained with 1 accepted tag.")
