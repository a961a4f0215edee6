"""`ecf serve`."""

import os
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import RunName
from ecf_core.cli.output import say
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.http.following import Served


def serve(
    run: RunName = None,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but a loopback address needs a key in ECF_API_KEY.")
    ] = "127.0.0.1",
    workers: Annotated[
        int | None, Option(min=1, max=64, help="Processes. Default: on Linux one a core, up to 4; else 1.")
    ] = None,
    pinned: Annotated[bool, Option("--pinned", help="Do not move on to the run's updates.")] = False,
) -> None:
    """Answer over HTTP: recommendations, explanations, similar items and clusters."""
    try:
        from ecf_core.http import server
    except ModuleNotFoundError as error:
        raise EcfError(f"Serving needs {error.name}. Install ecf-explorer with its extra [serve].") from None
    from ecf_core.http.following import Follower

    if (workers or 1) > 1 and not hasattr(os, "fork"):
        raise EcfError("This system cannot share a run among workers. Leave --workers out.")
    key = os.environ.get(server.KEY_VARIABLE, "").strip() or None
    listener, hosts = server.listen(host, port, key)
    with listener, suppress(KeyboardInterrupt):
        follower = Follower(run, follow_updates=not pinned)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        say(f"Serving run {follower.served.name!r} at {url} (reference: {url}/docs). Ctrl+C stops it.")
        server.serve(follower, listener, hosts, key, workers or server.usual_workers(), _report)


def _report(served: "Served") -> None:
    say(
        f"{served.problem} Still serving run {served.name!r}."
        if served.problem
        else f"Now serving run {served.name!r}."
    )
