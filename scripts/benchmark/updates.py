"""Weekly updates in a row, beside a fresh training on the same rows."""

from time import perf_counter

import pandas as pd

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.evaluation.protocol import HEADLINE, hold_out_new_likes, measure
from ecf_core.jobs.data_source import DataSource

WEEK = pd.Timedelta(weeks=1)


@with_source
def updates(source: DataSource, weeks: int = 8, tested_weeks: int = 4, seed: int = 0) -> None:
    """Update a run every week. The data's last weeks test the final run."""
    whole, settings = source.read(), ecf.Settings(test_share=0, seed=seed)
    events, items = whole.events, pd.DataFrame({"item": whole.items, "title": whole.titles})
    items["tags"] = whole.tag_lists
    times = pd.to_datetime(events.times, unit="s")
    rows = pd.DataFrame({"user": whole.users[events.users], "item": whole.items[events.items], "time": times})
    ends = [times.max() - (tested_weeks + left) * WEEK for left in range(weeks, -1, -1)]

    def fresh_run(end: pd.Timestamp) -> ecf.Run:
        known = rows[times < end]
        return ecf.train(ecf.read_dataset(known, items[items["item"].isin(known["item"])]), settings)

    run, table = fresh_run(ends[0]), []
    for end in ends[1:]:
        known, began = rows[times < end], perf_counter()
        run = ecf.update(run, known[known["time"] >= end - WEEK], items[items["item"].isin(known["item"])])
        updated = perf_counter()
        fresh, changes = fresh_run(end), run.changes()["change"]
        table.append(
            {
                "until": end.date(),
                "kept": (changes == "kept").sum() / (changes != "born").sum(),
                "born": (changes == "born").sum(),
                "retired": (changes == "retired").sum(),
                "fit / fresh fit": run.manifest.seconds["fit"] / fresh.manifest.seconds["fit"],
                "whole / fresh whole": (updated - began) / (perf_counter() - updated),
            }
        )
    print(pd.DataFrame(table).round(3).to_string(index=False))
    for name, each in {"Updated": run, "Fresh": fresh}.items():
        figures = measure(each.forest, hold_out_new_likes(each.data, whole)).metrics["ecf"]
        print(f"{name}: {HEADLINE} {figures[HEADLINE]:.4f} on the next {tested_weeks} weeks")
