"""Write a file or a folder whole, or not at all."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ecf_core.errors import EcfError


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
    draft, previous = path.with_name(".saving"), path.with_name(f".{path.name}.replaced")
    with disk_advice(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        # One writer at a time, so any draft found here was left by a writer that died.
        with FileLock(path.with_name(".saving.lock")):
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            try:
                yield draft
                for file in draft.iterdir():
                    _flush(file)
                if path.exists():
                    shutil.rmtree(previous, ignore_errors=True)
                    path.rename(previous)
                draft.rename(path)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
                if previous.exists() and not path.exists():
                    previous.rename(path)
            shutil.rmtree(previous, ignore_errors=True)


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
