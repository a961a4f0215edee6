"""Times `read_dataset` on made-up ratings, and measures its peak memory.

Usage: python scripts/benchmark_reading.py [ROWS ...] [--format csv|csv.gz|parquet] [--dates]
"""

import argparse
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from ecf_core.data.read import read_dataset

ITEMS = 50_000
ROWS_PER_USER = 50


def write_files(ratings: Path, items: Path, rows: int, dates: bool) -> None:
    """The rows are in no order and some pairs repeat, which is the slow case."""
    random = np.random.default_rng(0)
    seconds = random.integers(1_500_000_000, 1_700_000_000, rows)
    table = pa.table(
        {
            "user": random.integers(rows // ROWS_PER_USER + 1, size=rows),
            "item": (ITEMS * random.random(rows) ** 3).astype(int),
            "rating": random.integers(1, 11, rows) / 2,
            "timestamp": seconds.astype("datetime64[s]") if dates else seconds,
        }
    )
    if ratings.suffix == ".parquet":
        pyarrow.parquet.write_table(table, ratings)
    else:
        with pa.output_stream(ratings) as file:
            pyarrow.csv.write_csv(table, file)
    lines = (f"{item},Item {item},tag {item % 97}|tag {item % 301}\n" for item in range(ITEMS))
    items.write_text("item,title,tags\n" + "".join(lines))


def measure(ratings: Path, items: Path) -> str:
    start = time.perf_counter()
    data = read_dataset(ratings, items)
    seconds = time.perf_counter() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{seconds:5.1f} s  {peak / 1e9:4.2f} GB  {data.summary}"


def in_new_process(job: Callable[..., Any], *arguments: Any) -> Any:
    """Keeps one job's peak memory out of the next one's."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(job, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("rows", nargs="*", type=int, default=[1_000_000, 10_000_000])
    parser.add_argument("--format", choices=["csv", "csv.gz", "parquet"], default="csv")
    parser.add_argument("--dates", action="store_true", help="write dates instead of Unix times")
    chosen = parser.parse_args()
    for rows in chosen.rows:
        with tempfile.TemporaryDirectory() as folder:
            files = Path(folder, f"ratings.{chosen.format}"), Path(folder, "items.csv")
            in_new_process(write_files, *files, rows, chosen.dates)
            print(f"{rows:>11,} rows  {in_new_process(measure, *files)}", flush=True)


if __name__ == "__main__":
    main()
