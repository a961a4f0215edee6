"""Uploaded files wait on disk for the job that trains on them."""

import hashlib
import re
import shutil
import time
from pathlib import Path

from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.atomic import disk_advice, whole_file

KEPT_SECONDS = 24 * 3600  # for uploads that were never trained on


def keep_upload(name: str, content: bytes) -> Path:
    """The name is kept for messages and as the data set's name, but cannot choose the place."""
    uploads = _uploads_folder()
    plain_name = re.sub(r"[^\w .()-]", "_", re.split(r"[/\\]", name)[-1])[-50:].strip(". ") or "upload"
    path = uploads / hashlib.sha256(content).hexdigest()[:16] / plain_name
    with disk_advice(path):
        for folder in uploads.glob("*"):
            if time.time() - folder.stat().st_mtime > KEPT_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
        path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as draft:
        draft.write_bytes(content)
    return path


def discard_uploads(*paths: Path | None) -> None:
    """For when a run holds their data. A file that was not uploaded is left alone."""
    for path in paths:
        if path and path.parent.parent == _uploads_folder():
            shutil.rmtree(path.parent, ignore_errors=True)


def _uploads_folder() -> Path:
    return artifacts_folder() / ".uploads"
