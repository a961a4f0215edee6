"""The package as installed elsewhere. `scripts/check-install` makes such an installation and runs this."""

import os

import pytest
from playwright.sync_api import expect

from ecf_core.jobs.runner import cancel_job
from tests.browser.driver import CHART, serving

COMMAND = os.environ.get("ECF_INSTALLED")
pytestmark = pytest.mark.skipif(not COMMAND, reason="scripts/check-install runs this")


@pytest.fixture
def installed(artifacts, tmp_path, monkeypatch):
    monkeypatch.setenv("ECF_ARTIFACTS", str(tmp_path))
    with serving(tmp_path, ecf_command=COMMAND) as served:
        yield served
        cancel_job()


def test_it_has_its_theme_pages_and_results_and_retrains(installed, visit):
    tab = visit(on=installed)
    expect(tab.main.locator("h1")).to_have_text("Taste clusters", timeout=240_000)
    for page in ("Why", "Try it", "Missing tags", "Audiences", "Data", "Compare"):
        tab.follow(page)
        expect(tab.main.locator("h1")).to_contain_text(page)
    expect(tab.main.locator(CHART).first).to_contain_text("LightGCN")
    tab.press("Retrain")
    train = tab.page.get_by_role("button", name="Train", exact=True)
    expect(train).to_have_css("background-color", "rgb(79, 70, 229)")
    train.click()
    expect(tab.sidebar).to_contain_text("Open demo-2")
