"""A real server and a real Chromium. Any exception, or any request that leaves the server, fails the test."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import ecf_core as ecf
from ecf_core.jobs.runner import cancel_job
from tests.browser.driver import HOSTILE, PATIENCE_MS, Tab, find_chromium, launch, serving
from tests.made_up import QUICK, planted_tables

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def chromium():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("ECF_REQUIRE_BROWSER") else pytest.skip
        stop("Chromium is missing: install it, or set ECF_CHROMIUM to its path")
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture(scope="session")
def stock(planted, tmp_path_factory):
    """The runs that each test starts with: `records`, and `odd`, whose every text is hostile."""
    folder = tmp_path_factory.mktemp("stock")
    likes, items = planted_tables()
    items["title"] = [f"{HOSTILE} {number}" for number in range(len(items))]
    items.loc[0, "title"] = "=1+1"
    items["tags"] = f"{HOSTILE} " + items["tags"].str.split("|").str[0]
    likes["user"] = likes["user"].replace({"u0": HOSTILE, "u1": "9007199254740993", "u2": "9007199254740992"})
    odd = ecf.train(ecf.read_dataset(likes, items, name=HOSTILE, tag_separator="none"), QUICK)
    odd.suggest_tags()
    odd.save(folder / "odd")
    ecf.train(planted, QUICK).save(folder / "records")  # the newer one, so it opens first
    return folder


@pytest.fixture(scope="session")
def server(chromium, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), demo=False) as served:
        yield served


@pytest.fixture
def artifacts(server, stock, monkeypatch):
    """The served folder, stocked afresh."""
    monkeypatch.setenv("ECF_ARTIFACTS", str(server.artifacts))
    shutil.rmtree(server.artifacts)
    shutil.copytree(stock, server.artifacts)
    yield server.artifacts
    cancel_job()


@pytest.fixture
def visit(chromium, server, artifacts):
    """Opens an address, such as "why?user=u1", in a new tab."""
    tabs = []

    def open_tab(address="", on=server, **look):
        tabs.append(Tab(chromium, on, address, **look))
        return tabs[-1]

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.close()]
    assert not faults
