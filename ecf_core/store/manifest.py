"""The record of how a run was made and how well it did."""

from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import BaseModel, ValidationError

from ecf_core.errors import EcfError
from ecf_core.settings import Settings
from ecf_core.store.file_names import CLUSTERS, ITEM_WEIGHTS, MANIFEST

FORMAT_VERSION = 3


class _Versioned(BaseModel, frozen=True):
    format_version: int


class Parent(BaseModel, frozen=True):
    """The run that another was retrained or updated from."""

    name: str  # at that time; empty if it had not been saved
    created: datetime  # finds it under a later name
    updated: bool = False


class Manifest(_Versioned, frozen=True):
    """Old runs must keep opening, so a later field needs a default."""

    package_version: str = "0.1.0"
    created: datetime
    parent: Parent | None = None
    dataset: str
    catalogue: str | None = None  # whose tag decisions apply; filled in on saving
    fingerprint: str
    counts: dict[str, int]  # users, items, likes, tags, clusters, tested_users
    settings: Settings  # as they were asked for
    used_settings: dict[str, Any] = {}  # with the automatic ones resolved, and any that the data lowered
    device: str
    seconds: dict[str, float]
    test: str = ""  # what the metrics were measured on, in plain words
    test_key: str = ""  # equal for runs that were measured on the same likes
    metrics: dict[str, dict[str, float]]  # "ecf", "popularity" and so on -> metric -> mean; empty if untested
    curve: list[float]  # the mean loss of each epoch
    notices: list[str]
    checksums: dict[str, str] = {}  # file name -> SHA-256, filled in on saving

    @classmethod
    def now(cls, **fields: Any) -> "Manifest":
        made, package = datetime.now(UTC), version("ecf-explorer")
        return cls(format_version=FORMAT_VERSION, package_version=package, created=made, **fields)

    @property
    def next_settings(self) -> Settings:
        """What a retraining or an update starts from. The run may come from a machine with a GPU."""
        from_first_release = not self.used_settings
        settings = self.settings.with_present_defaults() if from_first_release else self.settings
        return settings.changed(device="auto")

    def metrics_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.metrics).rename_axis("metric").reset_index()

    def noting_unplaced(self, names: list[str]) -> "Manifest":
        notice = f"These given names fit no cluster of this run: {', '.join(map(repr, names))}."
        return self.model_copy(update={"notices": [*self.notices, notice]}) if names else self

    def same_test_as(self, other: "Manifest") -> bool:
        """Whether both were measured on the same held-out likes."""
        keys = [m.test_key or m.checksums.get("held_out.parquet") for m in (self, other)]  # format 2 has none
        return bool(self.metrics and other.metrics and keys[0]) and keys[0] == keys[1]


def damaged(folder: Path, fault: str) -> EcfError:
    return EcfError(f"Run {folder.name!r} is damaged: {fault}. Train it again, or restore it from a copy.")


def is_run(folder: Path) -> bool:
    """Whole or damaged. Other tools write a manifest.json too, so that alone is not enough."""
    return sum((folder / name).is_file() for name in (MANIFEST, CLUSTERS, ITEM_WEIGHTS)) > 1


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise EcfError(f"There is no run at {str(folder)!r}.")
    try:
        text = (folder / MANIFEST).read_bytes()
        if (found := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise EcfError(
                f"Run {folder.name!r} has a newer format ({found}). Upgrade ecf-explorer to open it."
            )
        return Manifest.model_validate_json(text)
    except (OSError, ValidationError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read") from error


def holds(folder: Path, manifest: Manifest) -> bool:
    """Whether the folder still has this run, and not a later one of the same name."""
    try:
        return read_manifest(folder).created == manifest.created
    except EcfError:
        return False
