"""Listen, and answer from one process or from several that share the run's memory."""

import gc
import ipaddress
import multiprocessing
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from threading import Thread

import uvicorn
from threadpoolctl import threadpool_limits

from ecf_core.errors import EcfError
from ecf_core.http.api import make_api
from ecf_core.http.following import Follower, Served

KEY_VARIABLE = "ECF_API_KEY"
POLL_SECONDS = 0.5
KEEP_ALIVE_SECONDS = 5
Report = Callable[[Served], None]


def listen(address: str, port: int, key: str | None) -> tuple[socket.socket, set[str] | None]:
    """The socket, and the names that a request's Host may give, or None for any."""
    try:
        ip = ipaddress.ip_address("127.0.0.1" if address == "localhost" else address)
    except ValueError:
        raise EcfError(f"`host` takes an IP address, such as 127.0.0.1, not {address!r}.") from None
    if not (ip.is_loopback or key):
        raise EcfError(
            f"On {address}, other computers could read your users' histories. Set {KEY_VARIABLE} to a long "
            "secret that clients must send, or leave `host` out."
        )
    try:
        listener = socket.create_server(
            (str(ip), port), family=socket.AF_INET6 if ip.version == 6 else socket.AF_INET
        )
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise EcfError(f"Cannot listen on {address}, port {port}: {cause}. Choose another `port`.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener, {"localhost", "127.0.0.1", "[::1]", str(ip)} if ip.is_loopback else None


def usual_workers() -> int:
    """Workers share memory by forking, which only Linux does safely."""
    return min(len(os.sched_getaffinity(0)), 4) if sys.platform == "linux" else 1


def serve(
    follower: Follower,
    listener: socket.socket,
    hosts: set[str] | None,
    key: str | None,
    workers: int,
    report: Report,
) -> None:
    """Until it is interrupted. `report` hears of each change of run."""
    config = uvicorn.Config(
        make_api(lambda: follower.served, hosts, key),
        log_level="warning",
        access_log=False,  # it would record users' ids
        server_header=False,
        proxy_headers=False,
        ws="none",
        lifespan="off",
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=KEEP_ALIVE_SECONDS,
    )
    config.load()
    threadpool_limits(1)  # one answer is too little work to share among threads
    if workers == 1:
        Thread(target=_follow, args=[follower, report], daemon=True).start()
        uvicorn.Server(config).run([listener])
    else:
        _supervise(follower, lambda: _Worker(config).run([listener]), workers, report)


def _follow(follower: Follower, report: Report) -> None:
    while True:
        time.sleep(POLL_SECONDS)
        if follower.refresh():
            report(follower.served)


def _supervise(follower: Follower, work: Callable[[], None], count: int, report: Report) -> None:
    """The run is opened here alone. For each new one, new workers are forked and the old ones retire."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    workers: list[BaseProcess] = []
    try:
        while True:
            changed = follower.refresh()
            alive = [child for child in multiprocessing.active_children() if child in workers]
            retiring, workers = (alive, []) if changed else ([], alive)
            if changed or len(workers) < count:
                gc.unfreeze()
                gc.collect()
                gc.freeze()  # or a worker's collector would write to every shared page
            while len(workers) < count:
                workers.append(multiprocessing.get_context("fork").Process(target=work))
                workers[-1].start()
            for worker in retiring:
                worker.terminate()
            if changed:
                report(follower.served)
            time.sleep(POLL_SECONDS)
    finally:
        for worker in multiprocessing.active_children():
            os.kill(worker.pid or 0, signal.SIGINT)


class _Worker(uvicorn.Server):
    """SIGTERM retires it, and SIGINT stops it."""

    def handle_exit(self, sig: int, frame: object) -> None:
        # Closing an open connection could fail a request that is on its way. Each gets one more answer,
        # which tells the client to reconnect, or it times out as it would have anyway.
        self.config.timeout_lame_duck = KEEP_ALIVE_SECONDS + 1 if sig == signal.SIGTERM else 0
        self.force_exit = self.should_exit and self.server_state.lame_duck and sig == signal.SIGINT
        self.should_exit = True

    async def on_tick(self, counter: int) -> bool:
        parent = multiprocessing.parent_process()
        return await super().on_tick(counter) or (parent is not None and os.getppid() != parent.pid)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for server in self.servers:  # first, so that no new connection reaches the old run
            server.close()
        await super().shutdown(sockets)
