"""The folder where runs live, by name."""

import os
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ecf_core.errors import EcfError, unknown
from ecf_core.store.atomic import recover
from ecf_core.store.manifest import Manifest, is_run, read_manifest

USUAL_FOLDER = "artifacts"
# Nothing that could leave the folder, hide in it, or be refused by Windows.
_RUN_NAME = re.compile(r"\w([\w .+-]{0,62}[\w+-])?")


class Shelf(NamedTuple):
    runs: dict[str, Manifest]  # newest first
    faults: dict[str, str]  # why each of the others cannot be opened

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "run": name,
                "created": run.created.astimezone().strftime("%Y-%m-%d %H:%M"),
                "dataset": run.dataset,
                "recipe": run.settings.recipe,
                "clusters": run.counts["clusters"],
                "device": run.device,
                "ndcg@20": run.metrics.get("ecf", {}).get("ndcg@20"),
            }
            for name, run in self.runs.items()
        ]
        return pd.DataFrame(rows, columns=None if rows else ["run"])


def artifacts_folder() -> Path:
    return Path(os.environ.get("ECF_ARTIFACTS") or USUAL_FOLDER).expanduser().absolute()


def run_folder(name: str) -> Path:
    if not _RUN_NAME.fullmatch(name):
        raise EcfError(f"{name!r} cannot name a run. Use up to 64 letters, digits, spaces, dots and dashes.")
    return artifacts_folder() / name


def free_name(dataset: str) -> str:
    """The data set's name, numbered if that is taken."""
    stem = re.sub(r"[^\w-]+", "-", dataset)[:50].strip("-") or "run"
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(name for name in names if not run_folder(name).exists())


def shelf() -> Shelf:
    recover(artifacts_folder())
    runs, faults = {}, {}
    for folder in filter(is_run, sorted(artifacts_folder().glob("[!.]*"))):
        try:
            runs[folder.name] = read_manifest(folder)
        except EcfError as error:
            faults[folder.name] = str(error)
    return Shelf(dict(sorted(runs.items(), key=lambda run: run[1].created, reverse=True)), faults)


def find_run(name: str | None) -> Path:
    """The named run's folder, or the newest one's."""
    runs, faults = shelf()
    if name in runs or name in faults:
        return artifacts_folder() / str(name)
    if not runs:
        raise EcfError(f"There are no runs in {str(artifacts_folder())!r}. Start with: ecf train demo")
    if name is not None:
        raise unknown("run", name, runs)
    return artifacts_folder() / next(iter(runs))
