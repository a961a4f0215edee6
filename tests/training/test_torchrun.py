"""Two real processes on loopback."""

import subprocess
import sys

import numpy as np
import psutil
import pytest

import ecf_core as ecf
from tests.made_up import QUICK, dated_likes, planted_tables

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="torchrun is at home on Linux")


@pytest.fixture
def files(tmp_path):
    paths = tmp_path / "likes.csv", tmp_path / "items.csv"
    for table, path in zip((dated_likes(users=1500), planted_tables()[1]), paths, strict=True):
        table.to_csv(path, index=False)
    return paths


def torchrun(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    command = [*launcher, "--nproc-per-node=2", *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def launch(files, **changes):
    settings = QUICK.changed(**changes).model_dump(include={*QUICK.fields_of("joint")}, exclude_none=True)
    train = ["-m", "ecf_core", "train", "--interactions", files[0], "--items", files[1]]
    return torchrun(*train, *(f"--set={key}={value}" for key, value in settings.items()))


def leftovers(artifacts):
    return [path.name for path in artifacts.iterdir() if path.is_dir()]


def test_two_ranks_write_one_run_as_good_as_one_process_does(files, artifacts):
    job = launch(files)
    table, messages = job.communicate(timeout=200)
    assert job.returncode == 0, messages
    assert leftovers(artifacts) == ["likes"] and table.count("ndcg@20") == 1
    assert "deprecat" not in messages.lower()
    shared, alone = ecf.load(artifacts / "likes"), ecf.train(ecf.read_dataset(*files), QUICK)
    assert shared.data.fingerprint == alone.data.fingerprint and shared.held_out.equals(alone.held_out)
    ours, theirs = (run.manifest.metrics["ecf"]["ndcg@20"] for run in (shared, alone))
    assert ours == pytest.approx(theirs, rel=0.05)
    assert ours > 2 * shared.manifest.metrics["popularity"]["ndcg@20"]
    assert shared.manifest.curve == pytest.approx(alone.manifest.curve, rel=0.03)


def test_ranks_draw_their_own_examples_and_learn_from_each_others(tmp_path):
    job = torchrun("-m", "tests.training.one_rank", tmp_path)
    messages = job.communicate(timeout=200)[1]
    assert job.returncode == 0, messages
    first, second = (np.load(tmp_path / f"{rank}.npz") for rank in range(2))
    assert not np.array_equal(first["noise"], second["noise"])
    assert not np.array_equal(first["gradient"], second["gradient"])
    np.testing.assert_allclose(first["step"], (first["gradient"] + second["gradient"]) / 2, atol=1e-7)
    for name in ("step", "fresh", "updated"):
        np.testing.assert_array_equal(first[name], second[name])


def test_a_killed_rank_ends_the_job_and_leaves_nothing(files, artifacts):
    job = launch(files, epochs=1000)
    assert any(line.startswith("Training") for line in job.stderr)
    next(rank for rank in psutil.Process(job.pid).children() if rank.environ().get("RANK") == "1").kill()
    job.communicate(timeout=100)
    assert job.returncode != 0 and leftovers(artifacts) == []


def test_a_bad_file_stops_every_rank_with_the_usual_advice(files, artifacts):
    files[0].write_text("user,item\n")
    job = launch(files)
    assert "Error: likes.csv has no rows" in job.communicate(timeout=100)[1]
    assert job.returncode != 0 and leftovers(artifacts) == []
