"""With half of an item's fans as seeds, how many of the other half are found, beside the most active users.

The tested items leave every history before training.
"""

import numpy as np
import pandas as pd

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource

TESTED_ITEMS = 50
FEWEST_FANS = 20


def measure(whole: ecf.Dataset) -> pd.DataFrame:
    random = np.random.default_rng(0)
    tested = random.choice(np.flatnonzero(whole.popularity >= FEWEST_FANS), TESTED_ITEMS, replace=False)
    data = whole.keeping(~np.isin(whole.events.items, tested))
    run = ecf.train(data, ecf.Settings(test_share=0))
    by_activity = whole.users[np.argsort(-np.diff(data.likes.indptr), kind="stable")]
    rows = []
    for item in tested:
        seeds, others = np.array_split(
            random.permutation(whole.users[whole.likes[:, [item]].nonzero()[0]]), 2
        )
        rankings = {
            "look-alikes": run.look_alikes(seeds, None, reasons=False).users["user"].to_numpy(),
            "most active": by_activity[~by_activity.isin(seeds)].to_numpy(),
        }
        for method, users in rankings.items():
            hits = np.isin(users, others) / len(others)
            rows.append((method, hits[: len(others)].sum(), hits[: len(whole.users) // 10].sum()))
    columns = ["method", "found in a list of their number", "found in a tenth of the users"]
    return pd.DataFrame(rows, columns=columns).groupby("method").mean()


@with_source
def look_alikes(source: DataSource) -> None:
    """Find half of an item's fans from the other half."""
    print(measure(source.read()).round(3).to_string())
