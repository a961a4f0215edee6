"""Write a file or a folder whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ecf_core.errors import EcfError

_REPLACED = ".saving.replaced."


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a draft, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    try:
        with disk_advice(path):
            yield draft
            _flush(draft)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def whole_folder(path: Path) -> Iterator[Path]:
    """Yields a draft folder, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(".saving")
    with disk_advice(path), _writer_lock(path.parent):
        _tidy(path.parent)
        draft.mkdir()
        try:
            yield draft
            for file in draft.iterdir():
                _flush(file)
            if path.exists():
                path.rename(path.with_name(_REPLACED + path.name))
            draft.rename(path)
        finally:
            _tidy(path.parent)


def recover(parent: Path) -> None:
    """Put back a folder whose writer was killed halfway through replacing it."""
    if any(parent.glob(f"{_REPLACED}*")):
        with _writer_lock(parent):
            _tidy(parent)


def _writer_lock(parent: Path) -> FileLock:
    return FileLock(parent / ".saving.lock")


def _tidy(parent: Path) -> None:
    """Only under the writer's lock, when whatever is half done belongs to nobody."""
    draft = parent / ".saving"
    for previous in parent.glob(f"{_REPLACED}*"):
        original = previous.with_name(previous.name.removeprefix(_REPLACED))
        if original.exists():
            shutil.rmtree(draft, ignore_errors=True)
        # Moved away before it is deleted, so that a half-deleted folder is never put back.
        previous.rename(draft if original.exists() else original)
    shutil.rmtree(draft, ignore_errors=True)


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def disk_advice(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise EcfError(
            f"Cannot write {str(path)!r}: {cause}. Free some space, or use another folder."
        ) from error
