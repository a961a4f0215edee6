"""Save and open a run's folder."""

import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from scipy.sparse import csr_array

from ecf_core.errors import EcfError
from ecf_core.model.changes import Changes
from ecf_core.model.model import Model
from ecf_core.store.atomic import draft_folder, put_in_place, settled
from ecf_core.store.cluster_names import CarriedNames, carried_names, read_names, write_names
from ecf_core.store.data_files import read_data, write_data
from ecf_core.store.file_names import CHANGES, MANIFEST
from ecf_core.store.manifest import FORMAT_VERSION, Manifest, damaged, holds, is_run, read_manifest
from ecf_core.store.model_files import read_model, read_user_weights, write_model

_TABLES = ("held_out", "user_metrics")


class RunContents(NamedTuple):
    model: Model
    manifest: Manifest
    held_out: pd.DataFrame
    user_metrics: pd.DataFrame
    last_update: Changes | None


def write_run(run: RunContents, folder: Path, overwrite: bool, came_from: Path | None) -> Manifest:
    """Returns the manifest as saved. `came_from` is where the run was last opened or saved."""
    with draft_folder(folder) as draft:
        check_destination(folder, overwrite)
        write_data(run.model.data, draft)
        write_model(run.model, draft)
        for table in _TABLES:
            getattr(run, table).to_parquet(draft / f"{table}.parquet")
        if run.last_update:
            _write_changes(run.last_update, draft)
        saved = {
            "checksums": _checksums(sorted(draft.iterdir())),
            "format_version": FORMAT_VERSION,
            "catalogue": run.model.data.catalogue,
        }
        with settled(folder.parent):  # so that a name given at this moment is not lost
            names, unplaced = _names_after_replacing(folder, run, came_from)
            if names:
                write_names(draft, names)
            manifest = run.manifest.model_copy(update=saved).noting_unplaced(unplaced)
            (draft / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
            put_in_place(draft, folder)
    return manifest


def _names_after_replacing(folder: Path, run: RunContents, came_from: Path | None) -> CarriedNames:
    """A rename goes to the folder at once, so its names are newer than those of a run that came from it."""
    theirs = read_names(folder)
    if came_from == folder and holds(folder, run.manifest):
        return CarriedNames(theirs, [])
    if theirs:
        with suppress(EcfError):  # a damaged run cannot say which clusters its names belong to
            return carried_names(_read(folder).model, run.model, earlier_wins=came_from == folder)
    return CarriedNames(run.model.given_names, sorted(theirs.values()))


def check_destination(folder: Path, overwrite: bool) -> None:
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    if not is_run(folder):
        raise EcfError(f"{str(folder)!r} exists and is not a run. Choose another name.")
    if not overwrite:
        raise EcfError(f"Run {folder.name!r} already exists. Choose another name, or pass `overwrite=True`.")
    read_names(folder)  # names that cannot be read could not be carried over


def read_run(folder: Path) -> RunContents:
    """The old run or the new one, if it is being replaced. Readers wait for each other only then."""
    with suppress(Exception):  # files of two runs can fail in any way; a real fault comes again below
        if holds(folder, (run := _read(folder)).manifest):
            return run
    with settled(folder.parent):
        return _read(folder)


def _read(folder: Path) -> RunContents:
    manifest = read_manifest(folder)
    found = _checksums([folder / name for name in manifest.checksums if (folder / name).is_file()])
    for name, checksum in manifest.checksums.items():
        if found.get(name) != checksum:
            raise damaged(folder, f"{name} is missing or changed")
    data = replace(
        read_data(folder, manifest.dataset), catalogue=manifest.catalogue, decisions_folder=folder.parent
    )
    forest, atlas = read_model(folder, data)
    model = Model(
        data=data,
        forest=forest,
        atlas=atlas,
        given_names=read_names(folder),
        read_user_weights=partial(_user_weights, folder, manifest, forest.n_clusters),
    )
    held_out, user_metrics = (pd.read_parquet(folder / f"{table}.parquet") for table in _TABLES)
    changes = _read_changes(folder) if CHANGES in manifest.checksums else None
    return RunContents(model, manifest, held_out, user_metrics, changes)


def _write_changes(changes: Changes, folder: Path) -> None:
    table = changes.clusters.copy()
    table.attrs = {"lists_moved": changes.lists_moved}
    table.to_parquet(folder / CHANGES)


def _read_changes(folder: Path) -> Changes:
    table = pd.read_parquet(folder / CHANGES)
    return Changes(table, table.attrs.pop("lists_moved"))


def _user_weights(folder: Path, manifest: Manifest, n_clusters: int) -> csr_array | None:
    with settled(folder.parent):
        return read_user_weights(folder, n_clusters) if holds(folder, manifest) else None


def _checksums(files: list[Path]) -> dict[str, str]:
    with ThreadPoolExecutor() as pool:
        return dict(zip((file.name for file in files), pool.map(_checksum, files), strict=True))


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
