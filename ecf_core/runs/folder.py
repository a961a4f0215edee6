"""Save and open a run's folder."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from ecf_core.errors import EcfError
from ecf_core.runs import cluster_names, tag_suggestions
from ecf_core.runs.atomic import recover, whole_folder
from ecf_core.runs.cluster_names import read_names, write_names
from ecf_core.runs.data_files import read_data, write_data
from ecf_core.runs.manifest import FORMAT_VERSION, MANIFEST, Manifest, damaged, is_run, read_manifest
from ecf_core.runs.model_files import ITEM_WEIGHTS, read_model, write_model
from ecf_core.runs.tag_suggestions import write_suggestions

if TYPE_CHECKING:
    from ecf_core.runs.run import Run


def write_run(run: "Run", folder: Path, overwrite: bool) -> Manifest:
    """Returns the manifest as saved."""
    with whole_folder(folder) as draft:
        check_destination(folder, overwrite)
        write_data(run.data, draft)
        write_model(run, draft)
        run.held_out.to_parquet(draft / "held_out.parquet")
        run.user_metrics.to_parquet(draft / "user_metrics.parquet")
        checksums = _checksums(sorted(draft.iterdir()))
        manifest = run.manifest.model_copy(update={"checksums": checksums, "format_version": FORMAT_VERSION})
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        if names := _names_of_same_clusters(folder, manifest) | run.given_names:
            write_names(draft, names)
        if suggestions := run.ready_suggestions():
            write_suggestions(draft, suggestions)
    return manifest


def _names_of_same_clusters(replaced: Path, manifest: Manifest) -> dict[int, str]:
    """Running the same training again gives the same clusters, which keep the names they were given."""
    with suppress(EcfError):
        if read_manifest(replaced).checksums.get(ITEM_WEIGHTS) == manifest.checksums[ITEM_WEIGHTS]:
            return read_names(replaced)
    return {}


def check_destination(folder: Path, overwrite: bool) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    # Overwriting removes a whole folder, so it must be a run's.
    if not is_run(folder):
        raise EcfError(f"{str(folder)!r} exists and is not a run. Choose another name.")
    if not overwrite:
        raise EcfError(f"Run {folder.name!r} already exists. Choose another name, or ask to overwrite it.")
    foreign = []
    with suppress(EcfError):  # a damaged run cannot say which files are its own
        ours = {*read_manifest(folder).checksums, MANIFEST, cluster_names.FILE, tag_suggestions.FILE}
        foreign = sorted({path.name for path in folder.glob("[!.]*")} - ours)
    if foreign:
        raise EcfError(
            f"Overwriting run {folder.name!r} would delete {foreign[0]!r} in its folder. Move that first."
        )


def read_run(folder: Path) -> dict[str, Any]:
    """The fields of a Run."""
    recover(folder.parent)
    manifest = read_manifest(folder)
    found = _checksums([folder / name for name in manifest.checksums if (folder / name).is_file()])
    for name, checksum in manifest.checksums.items():
        if found.get(name) != checksum:
            raise damaged(folder, f"{name} is missing or changed")
    data = read_data(folder, manifest.dataset)
    forest, atlas = read_model(folder, data)
    return {
        "data": data,
        "forest": forest,
        "atlas": atlas,
        "given_names": read_names(folder),
        "manifest": manifest,
        "held_out": pd.read_parquet(folder / "held_out.parquet"),
        "user_metrics": pd.read_parquet(folder / "user_metrics.parquet"),
        "folder": folder,
    }


def _checksums(files: list[Path]) -> dict[str, str]:
    with ThreadPoolExecutor() as pool:
        return dict(zip((file.name for file in files), pool.map(_checksum, files), strict=True))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
