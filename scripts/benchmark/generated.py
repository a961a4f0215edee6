"""Made-up likes with long tails and planted tastes, of any size."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

ITEMS_PER_TASTE, TASTES_PER_USER, GENRES, THEMES = 200, 3, 40, 300
STRAY_SHARE = 0.15  # of the rows ignore their user's tastes


class Shape(NamedTuple):
    users: int
    items: int
    rows: int
    unliked: int = 0  # more items, which are only in the catalogue

    def __str__(self) -> str:
        return f"{self.users:>9,} users {self.items + self.unliked:>7,} items {self.rows:>10,} rows"


def write_files(folder: Path, shape: Shape) -> tuple[Path, Path]:
    """An item's taste is its number modulo the tastes. Low numbers are popular. No pair repeats."""
    random, tastes = np.random.default_rng(0), shape.items // ITEMS_PER_TASTE
    appetites = random.lognormal(0, 0.8, shape.users)
    favourites = (tastes * random.random((shape.users, TASTES_PER_USER)) ** 2).astype(np.int32)
    pairs = np.zeros(0, np.int64)
    while (lacking := shape.rows - len(pairs)) > 0:
        users = np.arange(shape.users).repeat(
            random.multinomial(lacking * 3 // 2, appetites / appetites.sum())
        )
        taste = favourites[users, random.integers(TASTES_PER_USER, size=len(users), dtype=np.int8)]
        strays = random.random(len(users)) < STRAY_SHARE
        taste[strays] = tastes * random.random(strays.sum()) ** 2
        items = (ITEMS_PER_TASTE * random.random(len(users)) ** 3).astype(np.int32) * tastes + taste
        pairs = np.sort(np.concatenate([pairs, users * shape.items + items]))
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
    users, items = np.divmod(random.permutation(pairs)[: shape.rows], shape.items)
    paths = folder / "likes.csv", folder / "items.csv"
    pyarrow.csv.write_csv(pa.table({"user": users, "item": items}), paths[0])
    catalogue = [
        (
            item,
            f"Item {item}",
            f"genre {item % tastes % GENRES}|theme {item % tastes % THEMES}|mood {random.integers(12)}",
        )
        for item in range(shape.items + shape.unliked)
    ]
    pd.DataFrame(catalogue, columns=["item", "title", "tags"]).to_csv(paths[1], index=False)
    return paths
