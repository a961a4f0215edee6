"""The manual's examples run, its links lead somewhere, and its flags exist."""

import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import ecf_core as ecf
from ecf_core.cli import cli, main
from tests.made_up import planted_tables

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(python|sh)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:ecf|scripts/run) ((?!app\b|serve\b)\w.*)", re.MULTILINE)


def text_of(page):
    return page.read_text(encoding="utf-8")


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    """The files that the examples name, with the ids that they use. The demo is these too, for speed."""
    likes, items = planted_tables(users=80, per_style=12)
    ids = dict(zip(items["item"], [260, 2858, *range(1, len(items) - 1)], strict=True))
    likes = likes.assign(user=likes["user"].str[1:], item=likes["item"].map(ids), rating=5)
    items = items.assign(item=items["item"].map(ids), tags=items["tags"].str.replace("happy", "Comedy"))
    monkeypatch.chdir(tmp_path)
    for name, table in (("ratings", likes), ("movies", items), ("items", items)):
        table.to_csv(f"{name}.csv", index=False)
    days = pd.to_timedelta(np.random.default_rng(0).integers(70, size=len(likes)), "D")
    orders = likes.drop(columns="rating").assign(date=pd.Timestamp("2024-01-01") + days).merge(items)
    orders.query("date < '2024-03-04'").to_csv("orders.csv", index=False)
    orders.query("date >= '2024-03-04'").to_csv("next-week.csv", index=False)
    monkeypatch.setattr(ecf, "load_dataset", lambda *_: ecf.read_dataset(likes, items), raising=False)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(text_of(page))], ids=lambda page: page.name
)
def test_examples_run(page, readers_folder, capsys):
    for language, code in EXAMPLE.findall(text_of(page)):
        if language == "python":
            exec(code, {})
        else:
            for command in COMMAND.findall(code):
                assert main(shlex.split(command, comments=True)) == 0, (command, capsys.readouterr().err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for name, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / name if name else page
        assert target.exists()
        if heading:
            headings = re.findall(r"^#+ (.*)", text_of(target), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", found.lower()).replace(" ", "-") for found in headings]


def test_the_reference_names_only_flags_that_exist():
    commands = typer.main.get_command(cli).commands.values()
    flags = {flag for command in commands for parameter in command.params for flag in parameter.opts}
    for name in ("library.md", "compare.md", "data.md"):
        assert set(re.findall(r"(?<![\w-])--[a-z][a-z-]+", text_of(ROOT / "docs" / name))) <= {
            *flags,
            "--help",
        }
