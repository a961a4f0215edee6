import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

import ecf_core as ecf
from ecf_core.experiments.study import own_folder, read_study, shipped_folder
from ecf_core.experiments.tables import compared, summary
from tests.browser.driver import CHART, HOSTILE
from tests.made_up import QUICK

JOB_WAIT_MS = 120_000


def charts(tab):
    return tab.main.locator(CHART)


def finding(tab):
    return tab.main.locator(".st-key-finding")


def test_the_shipped_results_fill_every_view(visit):
    [path] = shipped_folder().glob("lastfm-*.json")
    study = read_study(path)
    tab = visit(f"compare?results=shipped-{path.stem}&metric=nonsense")
    shown = tab.download("accuracy").set_index("model")["ndcg@20"].astype(float)
    stored = summary(study, compared(study)).set_index("model")["ndcg@20"]
    assert shown.to_dict() == pytest.approx(stored.to_dict())
    expect(finding(tab)).to_contain_text(f"is {stored['ECF joint']:.3f} against {stored['CDAE']:.3f}")
    tab.choose("Against", "EASE")
    expect(charts(tab)).to_contain_text("Minus EASE")
    for view, (drawn, found) in {
        "Clusters": ("TagCluster", "the best rival"),
        "Sweeps": ("NDCG@20", "is highest with"),
        "Training": ("LightGCN", "CPU seconds"),
        "Explanations": ("the length of the proxy", "three reasons"),
    }.items():
        tab.press(view, tab.main)
        expect(charts(tab).filter(has_text=drawn).first).to_be_visible()
        expect(finding(tab)).to_contain_text(found)
    tab.choose("Explanation metric", "Explainability")
    expect(tab.main).to_contain_text("nor item vectors to make them from: Popularity, Item kNN, EASE")
    tab.press("Published", tab.main)
    expect(tab.main).to_contain_text("not measured here")
    expect(charts(tab)).to_have_count(0)


def test_the_form_keeps_its_values_and_a_finished_sweep_leads_to_its_results(visit):
    tab = visit("compare?run=odd&view=Measure&results=shipped")
    expect(tab.main).to_contain_text("measured with the settings of odd")
    tab.press("Settings", tab.main)
    tab.choose("Grid", "Your own grid")
    expect(tab.main.get_by_test_id("stAlert")).to_have_text("Choose the settings to vary.")
    tab.choose("Settings to vary", "Epochs")
    epochs = tab.main.get_by_role("textbox", name="Epochs")
    for typed, shown in {"0": "should be greater", "10, 2": "--recipe joint --grid epochs=10,2"}.items():
        epochs.fill(typed)
        epochs.blur()
        expect(tab.main).to_contain_text(shown)
    tab.press("Published", tab.main)
    tab.press("Measure", tab.main)
    expect(epochs).to_have_value("10, 2")
    tab.press("Start", tab.main)
    expect(tab.main.get_by_role("progressbar")).to_be_visible()
    expect(finding(tab)).to_contain_text("is highest with Epochs at", timeout=JOB_WAIT_MS)
    expect(tab.main.get_by_role("combobox", name="Results")).to_have_value(re.compile(re.escape(HOSTILE)))
    assert tab.download("sweep")["model"].str.contains(f"trees={QUICK.trees}").tolist() == [True, True]
    tab.press("Accuracy", tab.main)
    expect(tab.main).to_contain_text("No model has been compared on this split yet")


def test_two_runs_are_named_and_each_cluster_opens_in_its_own_run(visit, artifacts, planted):
    weak = ecf.train(planted, QUICK.changed(seed=1, clusters=2, trees=1))
    weak.save(artifacts / "weak")
    tab = visit("compare?run=records&view=Two+runs&other=odd")
    expect(tab.main).to_contain_text("not tested on the same held-out likes")
    assert (tab.download("persistence")["persists"] == "True").mean() > 0.5
    tab.choose("Compare this run with", "weak")
    expect(finding(tab)).to_contain_text("records is more accurate than weak")
    assert tab.download("paired-accuracy")["difference"].astype(float).min() > 0
    closest = tab.download("persistence").iloc[0]
    grid = tab.page.locator(".st-key-table-persistence .dvn-scroller")
    place = {"x": grid.bounding_box()["width"] - 60, "y": 50}
    grid.hover(position=place)
    tab.settle()
    grid.click(position=place, delay=50)
    assert (tab.in_address("cluster"), tab.in_address("run")) == (closest["match"], "weak")


def test_a_released_file_shows_beside_a_damaged_one_that_is_named(visit):
    shutil.copytree(Path(__file__).parents[1] / "fixtures/release-0.1.0/artifacts/.comparisons", own_folder())
    (own_folder() / "broken.json").write_text("{")
    tab = visit("compare", width=390)
    expect(tab.main).to_contain_text("Delete that file")
    expect(tab.main).to_contain_text("Split 80/10/10 at random.")
    expect(charts(tab)).to_be_visible()
