"""All that needs a GPU, in one command."""

import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import ecf_core as ecf
from ecf_core.cli.source import with_source
from ecf_core.jobs.data_source import DataSource
from scripts.benchmark.generated import write_files
from scripts.benchmark.scale import SHAPES
from scripts.benchmark.timing import seconds_of


@with_source
def gpu(source: DataSource, million: bool = False, device: str = "cuda") -> None:
    """Run the GPU tests, then time warm training on this data, and on a million generated users if asked."""
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "tests/training", "-k", "device and not pretend"], check=True
    )
    _time_training(source.read(), device)
    if million:
        with TemporaryDirectory() as scratch:
            _time_training(ecf.read_dataset(*write_files(Path(scratch), SHAPES["million"])), device)


def _time_training(data: ecf.Dataset, device: str) -> None:
    def train(folder: str) -> None:
        run = ecf.train(data, ecf.Settings(device=device))
        run.save(folder, overwrite=True)
        print(f"  {run.manifest.seconds}, NDCG@20 {run.manifest.metrics['ecf']['ndcg@20']:.4f}")

    with TemporaryDirectory() as scratch:
        print(f"{data.summary}: {seconds_of(partial(train, scratch), 1):.2f} s warm on {device}, with export")
