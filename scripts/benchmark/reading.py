"""Reading ten million rows, beside `pandas.read_csv` on the same file."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import ecf_core as ecf
from scripts.benchmark.generated import Shape, write_files
from scripts.benchmark.timing import python, seconds_of


def reading(rows: int = 10_000_000) -> None:
    """Time the reader and pandas on made-up likes, and on the same rows with ratings and times."""
    with tempfile.TemporaryDirectory() as scratch:
        likes, items = write_files(Path(scratch), Shape(rows // 10, max(rows // 200, 2000), rows))
        random, ratings = np.random.default_rng(0), likes.with_name("ratings.csv")
        more = {
            "rating": random.integers(1, 6, rows),
            "timestamp": random.integers(16 * 10**8, 17 * 10**8, rows),
        }
        pd.read_csv(likes).assign(**more).to_csv(ratings, index=False)
        for file in (likes, ratings):
            _compare(file, items)


def _compare(file: Path, items: Path) -> None:
    own, theirs = (
        seconds_of(lambda: ecf.read_dataset(file, items), 3),
        seconds_of(lambda: pd.read_csv(file), 3),
    )
    program = f"import ecf_core; ecf_core.read_dataset({str(file)!r}, {str(items)!r})"
    peak = python(["-c", program], file.parent).gigabytes
    print(f"{file.name}: {own:.2f} s and {peak:.2f} GB, {own / theirs:.1f} times pandas ({theirs:.2f} s)")
