"""The child process of a job: it performs the recorded task and writes down how that goes."""

import traceback
from collections.abc import Callable
from contextlib import suppress
from time import monotonic

from ecf_core.errors import EcfError, one_line
from ecf_core.jobs.runner import Job, current_job, job_lock, record
from ecf_core.progress import Progress

SECONDS_BETWEEN_RECORDS = 0.25


class Reporter:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.recorded = self.stage_began = monotonic()
        self.done_at_start = 0

    def __call__(self, progress: Progress) -> None:
        job, now = self.job, monotonic()
        if new_stage := progress.stage != job.stage or progress.done < job.done:
            self.stage_began, self.done_at_start = now, progress.done
        job.stage, job.done, job.total = progress.stage, progress.done, progress.total
        steps_timed = progress.done - self.done_at_start
        job.seconds_left = (
            (now - self.stage_began) / steps_timed * (job.total - job.done)
            if steps_timed and job.done < job.total
            else None
        )
        if progress.loss is not None:
            job.curve.append(progress.loss)
        if new_stage or now - self.recorded > SECONDS_BETWEEN_RECORDS:
            with suppress(EcfError):  # the work matters more than the news of it
                record(job)
            self.recorded = now


def work(allow_interrupt: Callable[[], None]) -> None:
    with job_lock():  # the parent holds this until it has recorded the job
        job = current_job()
    if job is None or job.status != "running":
        return
    try:
        allow_interrupt()
        job.result, job.status = job.task.perform(Reporter(job)), "done"
    except KeyboardInterrupt:
        job.result, job.status = "It was stopped with Ctrl+C.", "cancelled"
    except Exception as error:
        traceback.print_exc()
        job.result, job.status = one_line(error), "failed"
    record(job)
