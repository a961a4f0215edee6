"""The record of how a run was made and how well it did."""

from datetime import datetime
from pathlib import Path

import pandas as pd
from pydantic import BaseModel, ValidationError

from ecf_core.errors import EcfError
from ecf_core.settings import Settings

FORMAT_VERSION = 2
MANIFEST = "manifest.json"


class _Versioned(BaseModel, frozen=True):
    format_version: int


class Manifest(_Versioned, frozen=True):
    """Old runs must keep opening, so a later field needs a default."""

    created: datetime
    dataset: str
    fingerprint: str
    counts: dict[str, int]  # users, items, likes, tags, clusters, tested_users
    settings: Settings
    device: str
    seconds: dict[str, float]
    metrics: dict[str, dict[str, float]]  # "ecf" and "popularity" -> "ndcg@20" and so on; empty if untested
    curve: list[float]  # the mean loss of each epoch
    notices: list[str]
    checksums: dict[str, str] = {}  # file name -> SHA-256, filled in on saving

    def metrics_table(self) -> pd.DataFrame:
        return pd.DataFrame(self.metrics).rename_axis("metric").reset_index()

    def same_test_as(self, other: "Manifest") -> bool:
        """Whether both were measured on the same held-out likes."""
        tests = [m.checksums.get("held_out.parquet") for m in (self, other)]
        return bool(self.metrics and other.metrics) and tests[0] == tests[1]


def damaged(folder: Path, fault: str) -> EcfError:
    return EcfError(f"Run {folder.name!r} is damaged: {fault}. Train it again, or restore it from a copy.")


def is_run(folder: Path) -> bool:
    """Whole or damaged. Other tools write a manifest.json too, so that alone is not enough."""
    return (
        sum((folder / name).is_file() for name in (MANIFEST, "clusters.parquet", "item_clusters.parquet")) > 1
    )


def read_manifest(folder: Path) -> Manifest:
    if not folder.is_dir():
        raise EcfError(f"There is no run at {str(folder)!r}.")
    try:
        text = (folder / MANIFEST).read_bytes()
        if (version := _Versioned.model_validate_json(text).format_version) > FORMAT_VERSION:
            raise EcfError(
                f"Run {folder.name!r} has a newer format ({version}). Upgrade ecf-explorer to open it."
            )
        return Manifest.model_validate_json(text)
    except (OSError, ValidationError) as error:
        raise damaged(folder, f"{MANIFEST} cannot be read") from error
