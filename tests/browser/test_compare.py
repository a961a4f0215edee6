import pytest
from playwright.sync_api import expect

from ecf_core.experiments.study import own_folder, read_study, shipped_folder
from ecf_core.experiments.tables import compared, summary
from tests.browser.driver import CHART, HOSTILE

JOB_WAIT_MS = 120_000


def charts(tab):
    return tab.main.locator(CHART)


def test_the_shipped_results_fill_every_view(visit):
    [path] = shipped_folder().glob("lastfm-*.json")
    study = read_study(path)
    tab = visit(f"compare?results=shipped-{path.stem}&metric=nonsense")
    shown = tab.download("accuracy").set_index("model")["ndcg@20"].astype(float)
    stored = summary(study, compared(study)).set_index("model")["ndcg@20"]
    assert shown.to_dict() == pytest.approx(stored.to_dict())
    tab.choose("Against", "EASE")
    expect(charts(tab)).to_contain_text("Minus EASE")
    for view, text in {
        "Explanations": "the length of the proxy",
        "Clusters": "TagCluster",
        "Sweeps": "Clusters per",
        "Training": "LightGCN",
    }.items():
        tab.press(view, tab.main)
        expect(charts(tab).filter(has_text=text).first).to_be_visible()
    tab.press("Published", tab.main)
    expect(tab.main).to_contain_text("not measured here")
    expect(charts(tab)).to_have_count(0)


def test_a_sweep_starts_from_the_page_and_its_results_stay_apart(visit):
    tab = visit("compare?run=odd&view=Measure")
    tab.press("Settings", tab.main)
    tab.choose("Grid", "Trees")
    trees = tab.main.get_by_role("textbox", name="Trees")
    trees.fill("0")
    trees.blur()
    expect(tab.main).to_contain_text("trees should be greater")
    trees.fill("1, 2")
    trees.blur()
    expect(tab.main).to_contain_text("ecf sweep --from-run odd --recipe joint --grid trees=1,2")
    tab.press("Start", tab.main)
    expect(tab.page.locator(".st-key-job")).to_contain_text("Sweeping: done", timeout=JOB_WAIT_MS)
    tab.press("Sweeps", tab.main)
    assert tab.download("sweep")["trees"].tolist() == ["1", "2"]
    expect(tab.page.locator(".st-key-job")).to_contain_text(HOSTILE[:4])
    tab.press("Accuracy", tab.main)
    expect(tab.main).to_contain_text("No model has been compared on this split yet")


def test_two_runs_on_other_data_share_clusters_but_no_ranking(visit):
    tab = visit("compare?run=records&view=Two+runs")
    expect(tab.main).to_contain_text("not tested on the same held-out likes")
    assert (tab.download("persistence")["persists"] == "True").mean() > 0.5


def test_a_damaged_file_is_named_and_the_rest_still_show(visit):
    own_folder().mkdir()
    (own_folder() / "broken.json").write_text("{")
    tab = visit("compare")
    expect(tab.main).to_contain_text("Delete that file")
    expect(charts(tab)).to_be_visible()
