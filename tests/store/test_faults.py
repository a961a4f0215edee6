"""Kills, full disks and races, in real processes."""

import os
import random
import signal
import subprocess
import sys
import time

import pytest

import ecf_core as ecf
from ecf_core.jobs.data_source import DataSource
from ecf_core.jobs.runner import cancel_job, current_job, dismiss_job, start_job
from ecf_core.jobs.training import Train
from ecf_core.store.artifacts import saved_runs
from tests.made_up import QUICK

LOADED = "import sys, itertools, ecf_core as ecf; run = ecf.load(sys.argv[1]); home = run.folder.parent\n"
ENDLESS = Train(source=DataSource(run="records"), settings=QUICK.changed(epochs=1000, trees=9))


def python(program, saved):
    command = [sys.executable, "-c", LOADED + program, saved.folder]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition(job := current_job()):
        assert time.monotonic() < deadline, job
        time.sleep(0.05)
    return job


def assert_all_whole(saved):
    runs, faults = saved_runs()
    assert "records" in runs and not faults
    for name in runs:
        assert ecf.load(saved.folder.with_name(name)).recommend("u1").equals(saved.recommend("u1"))


@pytest.mark.parametrize("seed", range(4))
def test_a_kill_while_writing_leaves_whole_runs_and_whole_decisions(saved, seed):
    child = python(
        "for n in itertools.count():\n"
        "    run.tag_decisions.accept((item, run.data.tags[n % 10]) for item in run.data.items)\n"
        "    run.save(home / f'copy-{n}'); run.save(home / 'records', overwrite=True); print(flush=True)",
        saved,
    )
    child.stdout.readline()
    time.sleep(random.Random(seed).uniform(0, 0.2))
    child.kill()
    child.communicate()
    assert_all_whole(saved)
    assert len(saved.tag_decisions.table()) in range(120, 1201, 120)
    saved.save(saved.folder.with_name("after"))
    assert not (saved.folder.parent / ".saving").exists()


def test_a_kill_between_the_two_renames_of_an_overwrite_loses_nothing(saved):
    program = (
        "import os, pathlib; rename = pathlib.Path.replace\n"
        "pathlib.Path.replace = lambda old, new: os._exit(9) if old.name == '.saving' else rename(old, new)\n"
        "run.save(home / 'records', overwrite=True)"
    )
    child = python(program, saved)
    child.communicate()
    assert child.returncode == 9
    assert_all_whole(saved)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_gives_one_line_and_loses_nothing(saved):
    saved.tag_decisions.accept([("jazz-1", "soul")])
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))\n"
        "for write in (lambda: run.save(home / 'new'), lambda: run.save(home / 'records', overwrite=True),\n"
        "              lambda: run.tag_decisions.reject([('jazz-1', 'soul')])):\n"
        "    try: write()\n"
        "    except ecf.EcfError as error: print(error)"
    )
    lines = python(program, saved).communicate()[0].splitlines()
    assert [line.split()[:2] for line in lines] == [["Cannot", "write"]] * 2 + [["Cannot", "use"]]
    assert list(saved_runs().runs) == ["records"]
    assert_all_whole(saved)
    assert saved.tag_decisions.table()["decision"].tolist() == ["accepted"]


def test_of_two_saves_under_one_name_exactly_one_wins(saved):
    children = [python("run.save(home / 'same')", saved) for _ in range(2)]
    errors = sorted(child.communicate()[1] for child in children)
    assert errors[0] == "" and "already exists" in errors[1]
    assert_all_whole(saved)


def test_a_job_reports_progress_runs_alone_and_can_be_cancelled(saved):
    start_job(ENDLESS)
    try:
        with pytest.raises(ecf.EcfError, match="Another job is running"):
            start_job(ENDLESS)
        job = wait_for(lambda job: len(job.curve) > 1)
        assert 0 < job.done < job.total and job.seconds_left > 0
    finally:
        cancel_job()
    assert current_job().status == "cancelled" and not job.process()
    assert list(saved_runs().runs) == ["records"]
    dismiss_job()
    assert current_job() is None


def test_a_killed_job_says_so_and_the_next_one_runs(saved):
    start_job(ENDLESS)
    try:
        wait_for(lambda job: job.done > 0)
    finally:
        current_job().process().kill()
    assert "killed" in wait_for(lambda job: job.status == "failed").result
    start_job(Train(source=DataSource(run="records"), settings=QUICK))
    assert wait_for(lambda job: job.status != "running").result == "records-2"
    runs = saved_runs().runs
    assert list(runs) == ["records-2", "records"] and runs["records"].same_test_as(runs["records-2"])


def test_a_failed_job_says_why(saved):
    start_job(Train(source=DataSource(run="records"), name="records"))
    job = wait_for(lambda job: job.status != "running")
    assert job.status == "failed" and "already exists" in job.result
    assert_all_whole(saved)


@pytest.mark.skipif(sys.platform == "win32", reason="sends a signal")
def test_ctrl_c_is_not_taken_for_a_lack_of_memory(saved):
    start_job(ENDLESS)
    wait_for(lambda job: job.done > 0).process().send_signal(signal.SIGINT)
    job = wait_for(lambda job: job.status != "running")
    assert job.status == "cancelled" and "Ctrl+C" in job.result


def test_training_outlives_a_reader_that_closes_stderr(saved):
    command = [sys.executable, "-m", "ecf_core", "train", "--from-run", "records", "--no-test"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as child:
        child.stderr.close()
    assert child.returncode == 0 and list(saved_runs().runs) == ["records-2", "records"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_output_that_a_full_disk_cuts_short_is_an_error(saved, tmp_path):
    program = (
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))\n"
        "from ecf_core.cli import run_and_exit; run_and_exit()"
    )
    with (tmp_path / "out.csv").open("w") as out:
        done = subprocess.run(
            [sys.executable, "-c", program, "recommend", "--all"],
            stdout=out,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": "1"},
        )
    assert done.returncode == 1 and done.stderr.startswith(b"Error: ") and done.stderr.count(b"\n") == 1
