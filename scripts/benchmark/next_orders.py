"""Train on a shop's orders, and test lists with repeats, and "also liked", on a file of its later orders."""

from pathlib import Path
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array
from typer import Option

import ecf_core as ecf
from ecf_core.arrays import best_first, indicator, unit_rows
from ecf_core.cli.source import with_source
from ecf_core.data.split import DAY
from ecf_core.evaluation.accuracy import accuracy_of_lists
from ecf_core.evaluation.protocol import HALF_LIFE_DAYS, recent_popularity
from ecf_core.jobs.data_source import DataSource

K = 10
HALF_LIVES = (15, 30, 60, 120, 240, 480)  # days
Later = Annotated[Path, Option(metavar="FILE", help="The orders that follow: user, item and time.")]


def later_orders(data: ecf.Dataset, path: Path) -> pd.DataFrame:
    """By the numbers of `data`. A user or an item that it lacks is -1."""
    later = ecf.read_dataset(path, k_core=1)
    events = later.events
    return pd.DataFrame(
        {
            "user": data.users.get_indexer(later.users)[events.users],
            "item": data.items.get_indexer(later.items)[events.items],
            "order": pd.MultiIndex.from_arrays([events.users, events.times]).factorize()[0],
        }
    ).query("item >= 0")


def as_numbers(data: ecf.Dataset, lists: pd.DataFrame) -> NDArray[np.intp]:
    return data.items.get_indexer(lists["item"]).reshape(-1, K)


def most_bought_lately(data: ecf.Dataset, half_life_days: float) -> NDArray[np.intp]:
    """Each user's own items by their faded count, and then, as also among ties, recent best sellers."""
    events, sales = data.events, recent_popularity(data, HALF_LIFE_DAYS)
    faded = 0.5 ** ((events.times.max() - events.times) / DAY / half_life_days)
    counts = csr_array((faded, (events.users, events.items)), data.likes.shape).toarray()
    return best_first(counts + 1e-12 * sales / sales.max(), K)


def repeat_accuracy(run: ecf.Run, orders: pd.DataFrame) -> pd.DataFrame:
    data, orders = run.data, orders.query("user >= 0")
    wanted = indicator(orders["user"], orders["item"], data.likes.shape)
    users = np.flatnonzero(np.diff(wanted.indptr))
    lists = {
        "ECF with repeats": as_numbers(data, run.recommend_all(K, steering={"repeats": True}, reasons=False)),
        "ECF without": as_numbers(data, run.recommend_all(K, reasons=False)),
    }
    lists |= {f"Most bought, half-life {days} days": most_bought_lately(data, days) for days in HALF_LIVES}
    figures = {name: accuracy_of_lists(items[users], wanted[users]).mean() for name, items in lists.items()}
    return pd.DataFrame(figures).T[["ndcg@10", "recall@10", "hit_rate@10"]]


def neighbour_precision(run: ecf.Run, orders: pd.DataFrame) -> pd.Series:
    """For each item of a later order, the share of its ten neighbours that are in that order too."""
    data, events = run.data, run.data.events
    baskets = pd.MultiIndex.from_arrays([events.users, events.times]).factorize()[0]
    in_baskets = indicator(events.items, baskets, (len(data.items), baskets.max() + 1))

    def nearest(rows: csr_array) -> NDArray[np.intp]:
        cosines = (unit_rows(rows) @ unit_rows(rows).T).toarray()
        np.fill_diagonal(cosines, -1)
        return best_first(cosines, K)

    lists = {
        "similar_all": as_numbers(data, run.similar_all(K, reasons=False)),
        "Cosine of memberships": nearest(run.forest.memberships.sqrt()),
        "Cosine of baskets": nearest(in_baskets),
    }
    later = indicator(orders["order"], orders["item"], (orders["order"].max() + 1, len(data.items)))
    rows, items = later.nonzero()
    precision = {name: later[rows[:, None], found[items]].toarray().mean() for name, found in lists.items()}
    return pd.Series(precision, name="precision@10")


@with_source
def next_orders(source: DataSource, later: Later, seed: int = 0) -> None:
    """Lists with repeats, and similar items, against a shop's later orders."""
    run = ecf.train(source.read(), ecf.Settings(test_share=0, seed=seed))
    orders = later_orders(run.data, later)
    print(repeat_accuracy(run, orders).round(4).to_string(), end="\n\n")
    print(neighbour_precision(run, orders).round(4).to_frame().to_string())
