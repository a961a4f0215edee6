"""Run one task at a time in a child process. Its state is on disk, so every tab and process sees it."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import psutil
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from ecf_core.errors import EcfError
from ecf_core.jobs.tasks import Task
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.atomic import disk_advice, whole_file


class Job(BaseModel):
    task: Task
    pid: int
    process_began: float  # tells our process from a later one with the same pid
    status: Literal["running", "done", "failed", "cancelled"] = "running"
    stage: str = "Starting"
    done: int = 0
    total: int = 0
    seconds_left: float | None = None
    curve: list[float] = []
    result: str = ""  # what the task returned, or why it failed

    def process(self) -> psutil.Process | None:
        """The child, while it lives."""
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if (
                abs(process.create_time() - self.process_began) < 2
                and process.status() != psutil.STATUS_ZOMBIE
            ):
                return process
        return None


def job_folder() -> Path:
    return artifacts_folder() / ".job"


def job_lock() -> FileLock:
    """Held to start, cancel or dismiss a job."""
    return FileLock(job_folder() / "lock")


def record(job: Job) -> None:
    with whole_file(job_folder() / "job.json") as draft:
        draft.write_text(job.model_dump_json(), encoding="utf-8")


def current_job() -> Job | None:
    """The running job, or the last one until it is dismissed."""
    job = _recorded()
    if job and job.status == "running" and not job.process():
        job = _recorded()  # it may have ended well between those two looks
        if job and job.status == "running" and not job.process():
            job.status = "failed"
            job.result = (
                "It was killed, perhaps for lack of memory or disk space. Try fewer trees or clusters."
            )
    return job


def start_job(task: Task) -> Job:
    with disk_advice(job_folder()), job_lock():
        if (job := current_job()) and job.status == "running":
            raise EcfError("Another job is running. Wait for it, or cancel it.")
        with (job_folder() / "log.txt").open("wb") as log:
            child = psutil.Popen(
                [sys.executable, "-P", "-m", "ecf_core.jobs"],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        job = Job(task=task, pid=child.pid, process_began=child.create_time())
        record(job)
        return job


def cancel_job() -> None:
    """A run is saved whole or not at all, so the child can be killed at any moment."""
    with job_lock():
        if not ((job := current_job()) and job.status == "running" and (process := job.process())):
            return
        with suppress(psutil.NoSuchProcess):
            process.kill()
        while job.process():
            time.sleep(0.01)
        if (job := _recorded()) and job.status == "running":
            record(job.model_copy(update={"status": "cancelled"}))


def dismiss_job() -> None:
    """Forget a job that has ended."""
    with job_lock():
        if (job := current_job()) and job.status != "running":
            (job_folder() / "job.json").unlink()


def _recorded() -> Job | None:
    try:
        return Job.model_validate_json((job_folder() / "job.json").read_bytes())
    except (OSError, ValidationError):
        return None
