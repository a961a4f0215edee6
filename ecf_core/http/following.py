"""Keep a run open, and open its successor when it is replaced or updated."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ecf_core.errors import EcfError, one_line
from ecf_core.http.answers import warm_up
from ecf_core.run import Run, load
from ecf_core.store.artifacts import artifacts_folder, find_run, saved_runs
from ecf_core.store.file_names import RUN_FILES
from ecf_core.store.manifest import Manifest
from ecf_core.tags.suggestions import FILE as SUGGESTIONS


class Served(NamedTuple):
    """Replaced whole and never changed, so each answer comes from one run."""

    name: str
    run: Run
    problem: str | None = None  # why a newer run is not the one being served


class Follower:
    def __init__(self, run: str | None, follow_updates: bool = True) -> None:
        """With no name, the run that is the newest now: one trained later for other ends never takes over."""
        self._asked = find_run(run)
        self._follows = follow_updates and self._asked.parent.resolve() == artifacts_folder().resolve()
        folder, problem = self._successor(self._asked.name, None)
        self._tried = _stamp(folder)
        self._failure: str | None = None
        self.served = _open(folder)._replace(problem=problem)

    def refresh(self) -> bool:
        """Whether `served` has changed. Whatever is wrong with a new run, the old one stays."""
        before = after = self.served
        try:
            folder, problem = self._successor(before.name, before.run.manifest)
        except (EcfError, OSError) as error:
            problem = one_line(error)
        else:
            if (stamp := _stamp(folder)) != self._tried:
                self._tried, self._failure = stamp, None
                try:
                    after = _open(folder)
                except Exception as error:
                    self._failure = one_line(error)
        self.served = after._replace(problem=self._failure or problem)
        return self.served != before

    def _successor(self, name: str, served: Manifest | None) -> tuple[Path, str | None]:
        """The run to serve, and the fault of a newer one that cannot say whether it is an update.

        The run that was asked for may have been deleted since, and the one being served renamed.
        """
        if not self._follows:
            return self._asked, None
        saved = saved_runs()
        line = {
            saved.latest_update(known)
            for known, run in saved.runs.items()
            if known in (self._asked.name, name) or (served and run.created == served.created)
        }
        latest = max(line, key=lambda known: saved.runs[known].created, default=name)
        fault = saved.faults.get(find_run(None).name) if saved.faults else None
        return self._asked.with_name(name if name in saved.faults else latest), fault


def _open(folder: Path) -> Served:
    run = load(folder)
    warm_up(run)
    return Served(folder.name, run)


def _stamp(folder: Path) -> object:
    """Differs once any file that answers depend on has changed."""
    files = {}
    for name in set(RUN_FILES) - {SUGGESTIONS}:
        with suppress(OSError):
            about = (folder / name).stat()
            files[name] = about.st_ino, about.st_mtime_ns, about.st_size
    return folder, files
