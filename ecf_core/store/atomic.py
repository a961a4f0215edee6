"""Write a file or a folder whole, or not at all."""

import errno
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from ecf_core.errors import EcfError
from ecf_core.store.file_names import RUN_FILES

_DRAFT, _REPLACED = ".saving", ".saving.replaced."
_RENAME_PAUSES = (0.01, 0.05, 0.2, 0.5, 1)  # seconds


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yields a draft, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex}")
    with disk_advice(path):
        try:
            yield draft
            _flush(draft)
            rename(draft, path)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def draft_folder(path: Path) -> Iterator[Path]:
    """Yields an empty folder beside `path`, which is removed unless `put_in_place` has taken it."""
    draft = path.with_name(_DRAFT)
    with disk_advice(path), writer_lock(path.parent):
        shutil.rmtree(draft, ignore_errors=True)  # a killed writer's
        draft.mkdir()
        try:
            yield draft
        finally:
            shutil.rmtree(draft, ignore_errors=True)


def put_in_place(draft: Path, path: Path) -> None:
    """Whatever `path` held besides a run's own files, such as notes or a .git folder, stays in it."""
    for file in draft.iterdir():
        _flush(file)
    with settled(path.parent):
        try:
            if path.exists():
                rename(path, path.with_name(_REPLACED + path.name))
            rename(draft, path)
        finally:
            _finish_replacing(path.parent)


def remove_run_files(folder: Path) -> None:
    """Removes the folder too, unless it holds something else."""
    for name in RUN_FILES:
        (folder / name).unlink(missing_ok=True)
    if not any(folder.iterdir()):
        folder.rmdir()


def writer_lock(parent: Path) -> FileLock:
    """Held for the whole of a save. A thread may take it again."""
    return FileLock(parent / ".saving.lock", is_singleton=True)


@contextmanager
def settled(parent: Path) -> Iterator[None]:
    """No folder in `parent` is replaced, renamed or removed meanwhile, and none is halfway through that."""
    with ExitStack() as stack:
        with suppress(OSError):  # where nothing can be written, nothing changes
            if parent.is_dir():
                stack.enter_context(FileLock(parent / ".replacing.lock", is_singleton=True))
                _finish_replacing(parent)
        yield


def _finish_replacing(parent: Path) -> None:
    """Safe to repeat, so it also completes or takes back the work of a writer that was killed."""
    for previous in parent.glob(f"{_REPLACED}*"):
        path = previous.with_name(previous.name.removeprefix(_REPLACED))
        if not path.exists():
            rename(previous, path)
            continue
        for entry in previous.iterdir():
            if entry.name not in RUN_FILES:
                rename(entry, path / entry.name)
        remove_run_files(previous)


def rename(source: Path, target: Path) -> None:
    """Windows refuses this while another program reads either path, which is soon over."""
    for pause in _RENAME_PAUSES:
        try:
            source.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    source.replace(target)


def check_writable(folder: Path) -> None:
    with disk_advice(folder):
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()


def _flush(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def disk_advice(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        forbidden = error.errno in (errno.EACCES, errno.EPERM, errno.EROFS)
        advice = "Get write access to it" if forbidden else "Free some space"
        raise EcfError(f"Cannot write {str(path)!r}: {cause}. {advice}, or use another folder.") from error
