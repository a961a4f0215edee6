"""Time a call, or a whole process with its peak memory."""

import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from time import perf_counter, sleep
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:8.2f} s {self.gigabytes:6.2f} GB"


def seconds_of(call: Callable[[], object], repeats: int = 5) -> float:
    """The median, after a first call that warms the caches."""
    times = []
    for _ in range(repeats + 1):
        began = perf_counter()
        call()
        times.append(perf_counter() - began)
    return median(times[1:])


def python(arguments: list[object], artifacts: Path, repeats: int = 1) -> Cost:
    """The median of some runs of Python with these arguments."""
    return sorted(_once(arguments, artifacts) for _ in range(repeats))[repeats // 2]


def ecf(arguments: list[object], artifacts: Path, repeats: int = 1) -> Cost:
    return python(["-m", "ecf_core", *arguments], artifacts, repeats)


def _once(arguments: list[object], artifacts: Path) -> Cost:
    environment, peak, began = os.environ | {"ECF_ARTIFACTS": str(artifacts)}, 0, perf_counter()
    with TemporaryFile("w+") as messages:
        child = psutil.Popen(
            [sys.executable, *map(str, arguments)],
            env=environment,
            stdout=subprocess.DEVNULL,
            stderr=messages,
        )
        while child.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, child.memory_info().rss)
            sleep(0.01)
        if child.returncode:
            messages.seek(0)
            sys.exit(f"{arguments} failed:\n{messages.read()}")
    return Cost(perf_counter() - began, peak / 1e9)
