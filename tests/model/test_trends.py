import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.cli import main
from ecf_core.errors import EcfError
from ecf_core.model import trends
from ecf_core.model.timeline import timeline_of
from tests.made_up import planted_tables

END = pd.Timestamp("2024-12-31")


def dated_tables():
    """A year of the planted likes, in which half of all jazz likes come in the last four weeks."""
    likes, items = planted_tables()
    random = np.random.default_rng(0)
    late = likes["item"].str.startswith("jazz") & (random.random(len(likes)) < 0.5)
    days = np.where(late, random.integers(28, size=len(likes)), random.integers(364, size=len(likes)))
    return likes.assign(date=END - pd.to_timedelta(days, unit="D")), items


def with_data(run, likes, items):
    return replace(run.model, data=ecf.read_dataset(likes, items))


@pytest.fixture(scope="module")
def dated(run):
    return with_data(run, *dated_tables())


def test_a_planted_rise_is_found_with_the_items_behind_it(dated):
    assert timeline_of(dated).description == "4 Dec 2024 to 31 Dec 2024 against 11 Sep 2024 to 3 Dec 2024"
    for broad in (True, False):
        table = trends.trend_table(dated, broad)
        first = table.iloc[0]
        assert first["direction"] == "rising" and "jazz" in first["name"].lower()
        assert table[["earlier", "recent"]].sum().tolist() == pytest.approx([1, 1])
        assert trends.trend_table(dated, broad, [first.iloc[0]])["sureness"][0] == pytest.approx(
            first["sureness"]
        )
        behind = trends.items_behind(dated, first.iloc[0], broad, k=1000)
        assert behind["item"][:5].str.startswith("jazz").all()
        assert behind["change"].sum() == pytest.approx(first["change"], rel=0.1)


def test_shares_over_time_add_up_to_each_periods_likes(dated):
    by_period = trends.shares_over_time(dated).groupby("period")[["likes", "share"]].sum()
    assert len(by_period) == 52 and np.allclose(by_period["share"], 1)
    last_week = (dated_tables()[0]["date"] > END - pd.Timedelta(days=7)).sum()
    assert by_period["likes"]["2024-12-25"] == pytest.approx(last_week)


def test_one_busy_user_and_a_mistyped_date_make_no_trend(run):
    likes, items = planted_tables()
    likes["date"] = END - pd.to_timedelta(np.random.default_rng(0).integers(364, size=len(likes)), unit="D")
    opera = items["item"][items["item"].str.startswith("opera")]
    sprees = [
        pd.DataFrame({"user": "u0", "item": opera, "date": END - pd.Timedelta(days=d)}) for d in range(9)
    ]
    likes.loc[0, "date"] = pd.Timestamp("2042-12-31")
    model = with_data(run, pd.concat([likes, *sprees], ignore_index=True), items)
    assert timeline_of(model).edges[-1] == END + pd.Timedelta(days=1)
    assert "rising" not in set(trends.trend_table(model, broad=True)["direction"])


def test_without_dates_it_says_what_it_needs(run):
    likes, items = planted_tables()
    for model in (run.model, with_data(run, likes.assign(date=END), items)):
        with pytest.raises(EcfError, match="need a date"):
            trends.trend_table(model)


def test_the_command_prints_the_librarys_tables(run, dated, artifacts, capsys):
    shop = replace(run, model=dated)
    shop.save(artifacts / "shop")
    cluster = shop.trends()["cluster"][0]
    for flags, table in {
        "--broad": shop.trends(broad=True),
        f"--cluster {cluster} -k 3": shop.items_behind(cluster, 3),
        f"--cluster {cluster} --over-time": shop.share_over_time(cluster),
    }.items():
        assert main(["trends", *flags.split(), "--format", "json"]) == 0
        printed = pd.DataFrame(json.loads(capsys.readouterr().out))
        pd.testing.assert_frame_equal(printed, table, check_dtype=False, atol=1e-6)
    assert main(["trends", "--changes"]) == 1 and "not made by an update" in capsys.readouterr().err
