import pandas as pd
from playwright.sync_api import expect

import ecf_core as ecf
from tests.made_up import planted_tables


def upload(tab, place, path):
    tab.main.locator("input[type=file]").nth(place).set_input_files(path)
    expect(tab.main.locator("strong", has_text=path.name)).to_be_visible()
    tab.settle()


def test_one_file_is_questioned_edited_and_trained(visit, artifacts, tmp_path):
    likes, items = planted_tables(users=60, per_style=12)
    orders = likes.merge(items).assign(event="purchase", mark=lambda rows: 5 - 4 * (rows.index % 7 == 0))
    orders.loc[:2, "event"] = "peek"
    with pd.ExcelWriter(tmp_path / "shop.xlsx") as book:
        orders.to_excel(book, sheet_name="May", index=False)
        orders[:5].to_excel(book, sheet_name="June", index=False)
    items.to_csv(tmp_path / "items.csv", index=False)
    tab = visit("data")
    question, train = tab.main.locator(".st-key-question"), tab.main.get_by_role("button", name="Train on")

    upload(tab, 0, tmp_path / "shop.xlsx")
    for said, label, answer in (
        ("'May', 'June'", "Sheet", "May"),
        ("'mark' may hold", "Value column", "mark"),
        ("ratings or counts", "Value kind", "rating"),
        ("'peek' (3)", "“peek” counts as", "ignore"),
    ):
        expect(question).to_contain_text(said)
        expect(question.get_by_role("combobox", name=label)).to_be_visible()
        expect(train).to_be_disabled()
        tab.choose(label, answer)
    expect(train).to_be_enabled()

    upload(tab, 1, tmp_path / "items.csv")
    tab.follow("Why")
    tab.back()
    expect(tab.main).to_contain_text("catalogue item: item")
    tab.press("Remove", tab.main.locator(".st-key-remove-items"))
    expect(train).to_have_text("Train on this file")

    tab.choose("Tag to edit", "soul")
    tab.press("Hide")
    assert tab.download("tag-edits").to_numpy().tolist() == [["soul", ""]]
    tab.press("Train on this file")
    expect(tab.main.get_by_role("link", name="Trained: see its clusters")).to_be_visible()
    data = ecf.load(artifacts / "shop").data
    assert (data.report.hidden_tags, data.report.resolved["min_rating"]) == (("soul",), 3)
    assert data.dislikes.nnz
    assert not any((artifacts / ".uploads").iterdir())
