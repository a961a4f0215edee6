"""Studies on disk, one JSON file each: the user's own, and those that ship with the package."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from pydantic import ValidationError

from ecf_core.errors import EcfError
from ecf_core.experiments.study import Study
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.atomic import disk_advice, whole_file


def own_folder() -> Path:
    """No run's name starts with a dot, so none can collide with this."""
    return artifacts_folder() / ".comparisons"


def shipped_folder() -> Path:
    """Beside this file in a wheel; under artifacts/ in a checkout."""
    here = Path(__file__).resolve()
    packaged = here.with_name("measured")
    return packaged if packaged.is_dir() else here.parents[2] / "artifacts" / "measured"


def study_files() -> list[Path]:
    """The user's own, newest first, and then the shipped ones."""
    own = sorted(own_folder().glob("[!.]*.json"), key=lambda path: path.stat().st_mtime, reverse=True)
    return [*own, *sorted(shipped_folder().glob("*.json"), reverse=True)]


def read_study(path: Path) -> Study:
    try:
        return Study.model_validate_json(path.read_bytes())
    except (OSError, ValidationError) as error:
        raise EcfError(
            f"The results in {str(path)!r} cannot be read. Delete that file to start again."
        ) from error


def own_path(study: Study) -> Path:
    stem = re.sub(r"[^\w-]+", "-", study.dataset)[:50]
    return own_folder() / f"{stem}-{study.key}.json"


@contextmanager
def editing(blank: Study) -> Iterator[Study]:
    """The stored study, or `blank` if there is none, saved after the block. Jobs may share one study."""
    path = own_path(blank)
    with disk_advice(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_name(".lock")):
            study = read_study(path) if path.exists() else blank.model_copy(deep=True)
            yield study
            # A line for each result keeps the file small and its changes readable.
            text = study.model_dump_json(exclude_defaults=True).replace('{"candidate":', '\n{"candidate":')
            with whole_file(path) as draft:
                draft.write_text(text + "\n", encoding="utf-8")
