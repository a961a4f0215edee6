"""Makes the README's pictures from the newest run: `ecf train demo`, then `python -m scripts.screenshots`."""

from pathlib import Path

from playwright.sync_api import sync_playwright

from ecf_core.store.artifacts import artifacts_folder
from tests.browser.driver import CHART, Tab, launch, serving

PICTURES = {"why": "why", "clusters": ""}

if __name__ == "__main__":
    with (
        serving(artifacts_folder()) as server,
        sync_playwright() as playwright,
        launch(playwright) as browser,
    ):
        for name, address in PICTURES.items():
            tab = Tab(browser, server, address, height=860)
            tab.main.locator(f"{CHART} .scatterlayer .point").first.wait_for()
            tab.settle()
            tab.page.screenshot(path=Path(__file__).parents[1] / "docs" / f"{name}.png")
