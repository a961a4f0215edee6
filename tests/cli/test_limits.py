"""Input past the real limits is refused by a process that could not hold it, nor work on it for long."""

import gzip
import os
import subprocess
import sys

import pytest

from ecf_core.data.reading import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs caps on memory and processor time")
CAPPED = (
    "import resource, sys; from ecf_core.cli import main\n"
    "resource.setrlimit(resource.RLIMIT_DATA, (1_800_000_000,) * 2)\n"
    "resource.setrlimit(resource.RLIMIT_CPU, (60, 60))\n"
    "sys.exit(main())"
)


def huge_file(folder):
    os.truncate(folder / "likes", limits.FILE_BYTES + 1)


def gzip_bomb(folder):
    rows = b"u,a\n" * 2_500_000
    (folder / "likes").write_bytes(
        gzip.compress(b"user,item\n") + gzip.compress(rows) * (limits.UNPACKED_BYTES // len(rows) + 1)
    )


def too_many_columns(folder):
    (folder / "likes").write_text("user,item" + ",x" * limits.COLUMNS + "\nu,a\n")


def too_many_tags(folder):
    rows = (
        f"{item}," + "|".join(f"{item}-{tag}" for tag in range(1000)) for item in range(limits.TAGS // 1000)
    )
    (folder / "items").write_text("item,tags\na,x\n" + "\n".join(rows))


@pytest.mark.parametrize("make", [huge_file, gzip_bomb, too_many_columns, too_many_tags])
def test_input_past_a_limit_is_refused_in_one_line(tmp_path, make):
    (tmp_path / "likes").write_text("user,item\nu,a\n")
    (tmp_path / "items").write_text("item,tags\na,x\n")
    make(tmp_path)
    command = [sys.executable, "-c", CAPPED, "check", "--interactions", "likes", "--items", "items"]
    # Each thread reserves memory, and the cap should not depend on the number of cores.
    one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=one_thread, capture_output=True, text=True)
    (tmp_path / "likes").unlink()
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and "which is the limit" in done.stderr
