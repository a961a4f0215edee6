"""Time and peak memory of `ecf train`, as a whole process, on generated long-tailed data of several shapes.

python scripts/benchmark_training.py
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

TASTES = 40
SHAPES = [(10_000, 5_000, 3), (100_000, 50_000, 3)]  # users, items, rows for each user


def write_files(folder: Path, n_users: int, n_items: int, rows_each: int) -> None:
    """An item's taste is its number modulo TASTES; within their taste, users prefer low numbers."""
    random = np.random.default_rng(0)
    users = np.arange(n_users).repeat(rows_each)
    places = (random.random(len(users)) ** 2 * (n_items // TASTES)).astype(int)
    items = places * TASTES + random.integers(TASTES, size=n_users)[users]
    pd.DataFrame({"user": users, "item": items}).to_csv(folder / "likes.csv", index=False)
    tags = [f"taste {item % TASTES}" for item in range(n_items)]
    pd.DataFrame({"item": range(n_items), "tags": tags}).to_csv(folder / "items.csv", index=False)


def train(folder: Path) -> tuple[float, float]:
    """Seconds, and the peak in GB."""
    command = [
        sys.executable,
        "-m",
        "ecf_core",
        "train",
        "--interactions",
        "likes.csv",
        "--items",
        "items.csv",
    ]
    began, environment = perf_counter(), os.environ | {"ECF_ARTIFACTS": str(folder)}
    child = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit("Training failed.")
    return perf_counter() - began, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


if __name__ == "__main__":
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as scratch:
            write_files(Path(scratch), *shape)
            print(
                "{:,} users × {:,} items, {} rows each: {:.0f} s, {:.2f} GB".format(
                    *shape, *train(Path(scratch))
                )
            )
