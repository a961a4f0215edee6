"""Save and open a run's folder."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy.sparse import csr_array

from ecf_core.errors import EcfError
from ecf_core.model.model import Model
from ecf_core.store import cluster_names
from ecf_core.store.atomic import recover, whole_folder
from ecf_core.store.cluster_names import read_names, write_names
from ecf_core.store.data_files import read_data, write_data
from ecf_core.store.manifest import FORMAT_VERSION, MANIFEST, Manifest, damaged, is_run, read_manifest
from ecf_core.store.model_files import ITEM_WEIGHTS, read_model, read_user_weights, write_model


class RunContents(NamedTuple):
    model: Model
    manifest: Manifest
    held_out: pd.DataFrame
    user_metrics: pd.DataFrame


def write_run(run: RunContents, folder: Path, overwrite: bool) -> Manifest:
    """Returns the manifest as saved."""
    with whole_folder(folder) as draft:
        check_destination(folder, overwrite)
        write_data(run.model.data, draft)
        write_model(run.model, draft)
        run.held_out.to_parquet(draft / "held_out.parquet")
        run.user_metrics.to_parquet(draft / "user_metrics.parquet")
        checksums = _checksums(sorted(draft.iterdir()))
        manifest = run.manifest.model_copy(update={"checksums": checksums, "format_version": FORMAT_VERSION})
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        if names := _names_of_same_clusters(folder, manifest) | run.model.given_names:
            write_names(draft, names)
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
        ours = {*read_manifest(folder).checksums, MANIFEST, cluster_names.FILE, "tag_suggestions.parquet"}
        foreign = sorted({path.name for path in folder.glob("[!.]*")} - ours)
    if foreign:
        raise EcfError(
            f"Overwriting run {folder.name!r} would delete {foreign[0]!r} in its folder. Move that first."
        )


def read_run(folder: Path) -> RunContents:
    recover(folder.parent)
    manifest = read_manifest(folder)
    found = _checksums([folder / name for name in manifest.checksums if (folder / name).is_file()])
    for name, checksum in manifest.checksums.items():
        if found.get(name) != checksum:
            raise damaged(folder, f"{name} is missing or changed")
    data = read_data(folder, manifest.dataset)
    model = Model(
        data=data,
        forest=(parts := read_model(folder, data))[0],
        atlas=parts[1],
        given_names=read_names(folder),
        read_user_weights=lambda: _user_weights(folder, manifest, parts[0].n_clusters),
    )
    held_out, user_metrics = (pd.read_parquet(folder / f"{n}.parquet") for n in ("held_out", "user_metrics"))
    return RunContents(model, manifest, held_out, user_metrics)


def _user_weights(folder: Path, manifest: Manifest, n_clusters: int) -> csr_array | None:
    with suppress(EcfError):
        if read_manifest(folder).created == manifest.created:
            return read_user_weights(folder, n_clusters)
    return None


def _checksums(files: list[Path]) -> dict[str, str]:
    with ThreadPoolExecutor() as pool:
        return dict(zip((file.name for file in files), pool.map(_checksum, files), strict=True))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
