"""The package as installed elsewhere. `scripts/check-install` makes such an installation and runs this."""

import os
import re
import subprocess

import httpx
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from ecf_core.jobs.runner import cancel_job
from tests.browser.driver import CHART, serving
from tests.made_up import planted_tables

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
    for page in ("Trends", "Why", "Try it", "Missing tags", "Audiences", "Data", "Compare"):
        tab.follow(page)
        expect(tab.main.locator("h1")).to_contain_text(page)
    expect(tab.main.locator(CHART).first).to_contain_text("EASE")
    tab.press("Retrain")
    train = tab.page.get_by_role("button", name="Train", exact=True)
    expect(train).to_have_css("background-color", "rgb(79, 70, 229)")
    train.click()
    expect(tab.sidebar).to_contain_text("Open demo-2")


def test_it_trains_updates_reports_compares_and_serves_an_order_file(tmp_path):
    likes, items = planted_tables()
    days = pd.to_timedelta(np.random.default_rng(0).integers(70, size=len(likes)), "D")
    orders = likes.assign(date=pd.Timestamp("2024-01-01") + days, quantity=1).merge(items)
    orders.query("date < '2024-03-04'").to_csv(tmp_path / "orders.csv.zip", index=False)
    orders.to_parquet(tmp_path / "all.parquet")
    for command in (
        "--help",
        "train --interactions orders.csv.zip --name shop",
        "update --run shop --interactions all.parquet",
        "tags --all",
        "report --out report.html",
        "compare --from-run shop --models als",
    ):
        done = subprocess.run([COMMAND, *command.split()], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0 and "Skipped" not in done.stderr, done.stderr
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+", server.stderr.readline())[0]
            answer = httpx.get(f"{address}/recommend?history=jazz-1&k=3", trust_env=False, timeout=60).json()
        finally:
            server.terminate()
    assert answer["run"] == "shop-2" and [row["item"][:4] for row in answer["items"]] == ["jazz"] * 3
