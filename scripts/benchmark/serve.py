"""Load `ecf serve` with requests for explained top-10 lists, on loopback, for a bounded count and time."""

import asyncio
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import quote

import numpy as np
import psutil
from typer import Option

from ecf_core.cli.options import RunName, open_run

LOOPBACK = "127.0.0.1"
CONNECTIONS = 16
LONGEST_WAIT = 30  # seconds, for one answer


class Load:
    """A client of a few lines, as a general one would use more of the cores than the server does."""

    def __init__(self, port: int, users: list[str], seconds: float, rate: float | None = None) -> None:
        self.port, self.users, self.seconds, self.rate = port, enumerate(users), seconds, rate
        self.waits: list[float] = []
        self.runs: set[bytes] = set()
        self.errors = 0

    def run(self) -> float:
        """Returns the answers a second."""

        async def together() -> None:
            await asyncio.gather(*(self._ask() for _ in range(CONNECTIONS)))

        self.began = time.perf_counter()
        asyncio.run(together())
        return len(self.waits) / (time.perf_counter() - self.began)

    async def _ask(self) -> None:
        writer = None
        for number, user in self.users:
            # At a fixed rate, a wait counts from when the request was due, so a stall is not hidden.
            due = self.began + number / self.rate if self.rate else time.perf_counter()
            if max(due, time.perf_counter()) > self.began + self.seconds:
                break
            await asyncio.sleep(max(due - time.perf_counter(), 0))
            try:
                async with asyncio.timeout(LONGEST_WAIT):
                    if writer is None or writer.is_closing():
                        reader, writer = await asyncio.open_connection(LOOPBACK, self.port)
                    writer.write(
                        f"GET /recommend?user={quote(user)} HTTP/1.1\r\nHost: {LOOPBACK}\r\n\r\n".encode()
                    )
                    head = (await reader.readuntil(b"\r\n\r\n")).lower()
                    body = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            except (OSError, EOFError):
                head, body = b"connection: close", b""
            self.waits.append(time.perf_counter() - due)
            self.errors += not head.startswith(b"http/1.1 200") or b'"reason"' not in body
            self.runs.add(body.rpartition(b'"run_created"')[2])
            if writer and b"connection: close" in head:
                writer.close()
        if writer:
            writer.close()


def serve(
    run: RunName = None,
    workers: int = 2,
    seconds: Annotated[
        float, Option(min=1, max=120, help="The longest that a phase lasts; the swap's, three times that.")
    ] = 10,
    requests: Annotated[int, Option(min=1, max=200_000, help="The most that each phase sends.")] = 30_000,
) -> None:
    """Serve a copy of a run: flat out, at half that load, and while the run is replaced."""
    opened = open_run(run)
    everyone = np.random.default_rng(0).permutation(opened.data.users.to_numpy(object))
    users = list(islice(cycle(everyone), requests))
    with TemporaryDirectory() as home:
        opened.save(live := Path(home) / "live")
        opened.manifest = opened.manifest.model_copy(update={"created": datetime.now(UTC)})
        opened.save(live.with_name("next"))
        command = [
            sys.executable,
            "-m",
            "ecf_core",
            "serve",
            f"--run={live}",
            "--port=0",
            f"--workers={workers}",
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = int(re.search(rf"{LOOPBACK}:(\d+)", server.stderr.readline())[1])
                print(f"{opened.data.summary}; {workers} workers, {CONNECTIONS} connections")
                _phases(psutil.Process(server.pid), port, users, seconds, live)
            finally:
                server.terminate()


def _phases(server: psutil.Process, port: int, users: list[str], seconds: float, live: Path) -> None:
    def report(name: str, load: Load) -> float:
        rate, (median, p99) = load.run(), 1000 * np.percentile(load.waits, [50, 99])
        print(
            f"{name:<14}{rate:6.0f} lists/s, median {median:.1f} ms, p99 {p99:.1f} ms, "
            f"{load.errors} errors in {len(load.waits):,}, runs seen: {len(load.runs)}"
        )
        return rate

    def cpu_seconds() -> float:
        return sum(sum(process.cpu_times()[:2]) for process in (server, *server.children()))

    Load(port, users[:100], seconds).run()
    before, flat_out = cpu_seconds(), Load(port, users, seconds)
    most = report("flat out", flat_out)
    print(f"{1000 * (cpu_seconds() - before) / len(flat_out.waits):.2f} ms of the server's CPU for each list")
    report("half that", Load(port, users, seconds, most / 2))
    memory = [process.memory_full_info() for process in (server, *server.children())]
    print(f"{memory[0].rss / 1e6:,.0f} MB for the run, and {memory[-1].uss / 1e6:,.0f} MB more for a worker")
    live.rename(live.with_name("old"))
    live.with_name("next").rename(live)
    report("across a swap", Load(port, users, 3 * seconds, most / 2))  # long enough to open the new run
