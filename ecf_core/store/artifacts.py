"""The folder where runs live, by name."""

import os
import re
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ecf_core.errors import EcfError, unknown
from ecf_core.settings import Settings, as_typed
from ecf_core.store.atomic import disk_advice, remove_run_files, rename, settled, writer_lock
from ecf_core.store.cluster_names import read_names
from ecf_core.store.file_names import RUN_FILES
from ecf_core.store.manifest import Manifest, is_run, read_manifest

USUAL_FOLDER = "artifacts"
# Nothing that could leave the folder, hide in it, or be refused by Windows.
_RUN_NAME = re.compile(r"\w([\w .+-]{0,62}[\w+-])?")
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|(com|lpt)[\d¹²³]) *(\..*)?", re.IGNORECASE)


class SavedRuns(NamedTuple):
    runs: dict[str, Manifest]  # newest first
    faults: dict[str, str]  # why each of the others cannot be opened

    def parent_of(self, name: str) -> str | None:
        """Today's name of the run that this one was retrained or updated from, if it is still there."""
        if parent := self.runs[name].parent:
            return next((name for name, run in self.runs.items() if run.created == parent.created), None)
        return None

    def latest_update(self, name: str) -> str:
        """The newest run that a chain of updates has made from this one, or else this one."""
        line = [name]
        for later, run in reversed(self.runs.items()):
            if run.parent and run.parent.updated and self.parent_of(later) in line:
                line.append(later)
        return line[-1]

    def differences(self, name: str) -> list[str]:
        """The counts and settings that differ from the parent's or, with none, from the default settings."""
        run, parent = self.runs[name], self.runs.get(self.parent_of(name) or "")
        usual = parent.settings if parent else Settings()
        if usual.recipe != run.settings.recipe:
            return [f"recipe={run.settings.recipe}"]
        before = parent.counts if parent else run.counts
        gains = {kind: run.counts[kind] - before[kind] for kind in ("likes", "users", "items", "tags")}
        return [f"{gain:+,} {kind}" for kind, gain in gains.items() if gain] + [
            f"{key}={as_typed(getattr(run.settings, key))}"
            for key in Settings.fields_of(usual.recipe)
            if getattr(run.settings, key) != getattr(usual, key)
        ]

    def table(self) -> pd.DataFrame:
        rows = [
            {
                "run": name,
                "created": run.created.astimezone().strftime("%Y-%m-%d %H:%M"),
                "dataset": run.dataset,
                "likes": run.counts["likes"],
                "parent": self.parent_of(name) or (run.parent.name if run.parent else ""),
                "differs": ", ".join(self.differences(name)),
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
    if _WINDOWS_DEVICE.fullmatch(name):
        raise EcfError(f"{name!r} cannot name a run, as Windows keeps it for a device. Choose another.")
    return artifacts_folder() / name


def free_name(wanted: str) -> str:
    """A run name like this text, numbered if that is taken. It stays free under `writer_lock`."""
    stem = wanted if _RUN_NAME.fullmatch(wanted) else re.sub(r"[^\w-]+", "-", wanted).strip("-") or "run"
    stem = stem.partition(".")[0] + "-run" if _WINDOWS_DEVICE.fullmatch(stem) else stem
    names = (stem[:64] if number == 1 else f"{stem[:58]}-{number}" for number in count(1))
    return next(name for name in names if not _is_taken(run_folder(name)))


def _is_taken(folder: Path) -> bool:
    return folder.is_file() or any(folder.glob("*"))


def saved_runs() -> SavedRuns:
    runs, faults = {}, {}
    with settled(artifacts_folder()):
        for folder in filter(is_run, sorted(artifacts_folder().glob("[!.]*"))):
            try:
                runs[folder.name] = read_manifest(folder)
            except EcfError as error:
                faults[folder.name] = str(error)
    return SavedRuns(dict(sorted(runs.items(), key=lambda run: run[1].created, reverse=True)), faults)


def find_run(name: str | None) -> Path:
    """The folder of the run with this name or path, or of the newest run."""
    if name and Path(name).name != name:
        return Path(name).expanduser().resolve()
    runs, faults = saved_runs()
    if name is None:
        name = _newest(runs, faults)
    if name in runs or name in faults:
        return artifacts_folder() / str(name)
    if runs or faults:
        raise unknown("run", str(name), [*runs, *faults])
    raise EcfError(f"There are no runs in {str(artifacts_folder())!r}. Start with: ecf train demo")


def _newest(runs: dict[str, Manifest], faults: dict[str, str]) -> str | None:
    """A run whose manifest cannot be read may be the newest, so it is dated by its oldest file."""
    times = {name: run.created.timestamp() for name, run in runs.items()}
    for name in faults:
        files = [artifacts_folder() / name / file for file in RUN_FILES]
        times[name] = min(file.stat().st_mtime for file in files if file.exists())
    return max(times, key=times.__getitem__, default=None)


def rename_run(name: str, new_name: str) -> None:
    folder, target = _own_run(name), run_folder(new_name)
    with disk_advice(target), writer_lock(folder.parent), settled(folder.parent):
        if _is_taken(target) and not target.samefile(folder):
            raise EcfError(f"{new_name!r} is taken. Choose another name.")
        rename(folder, target)


def deletion_warning(name: str) -> str:
    """What would go with the run."""
    folder = _own_run(name)
    try:
        names = sorted(read_names(folder).values())
    except EcfError:
        return f"Run {name!r} would go for good, with cluster names that cannot be read."
    if not names:
        return f"Run {name!r} would go for good. None of its clusters has a given name."
    return f"Run {name!r} would go for good, with its given cluster names: {', '.join(map(repr, names))}."


def delete_run(name: str) -> None:
    """Tag decisions stay, and so does any file of the user's own in the run's folder."""
    folder = _own_run(name)
    with disk_advice(folder), settled(folder.parent):
        remove_run_files(folder)


def _own_run(name: str) -> Path:
    """By name alone, so that no path can reach outside the artifacts folder."""
    if Path(name).name != name:
        raise EcfError(f"Give the name of a run in {str(artifacts_folder())!r}, not a path.")
    return find_run(name)
