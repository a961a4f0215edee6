"""The `ecf` command. Commands import what they need when they run, so that help comes at once."""

import gc
import os
import sys
import warnings

import typer

from ecf_core.cli import app, audience, browse, check, compare, recommend, runs, serve, tags, train, update
from ecf_core.cli.output import discard, say
from ecf_core.errors import EcfError, one_line

# Looking for garbage among the libraries' objects costs about a second, on import and on exit.
GC_THRESHOLD = 200_000
COMMANDS = (
    app.app,
    check.check,
    train.train,
    update.update,
    recommend.recommend,
    recommend.similar,
    recommend.explain,
    recommend.playlists,
    browse.clusters,
    browse.names,
    browse.trends,
    browse.report,
    serve.serve,
    tags.tags,
    audience.audience,
    audience.profile,
    runs.runs,
    runs.rename,
    runs.delete,
    compare.compare,
    compare.sweep,
)

cli = typer.Typer(
    help="A recommender whose reasons are its real arithmetic.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in COMMANDS:
    cli.command()(command)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
        try:
            status = cli(arguments or ["--help"], prog_name="ecf", standalone_mode=False) or 0
            sys.stdout.flush()
            return status
        except typer.TyperException as error:
            say(f"Error: {error.format_message().rstrip('.')}. See ecf --help.")
            return 2
        except (EcfError, MemoryError, OSError) as error:
            say(f"Error: {one_line(error)}")
            return 1


def run_and_exit() -> None:
    # Always buffered, because an unbuffered stream ignores a write that a full disk cuts short.
    sys.stdout = open(sys.stdout.fileno(), "w", encoding="utf-8", closefd=False)  # noqa: SIM115
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115, PTH123
    gc.set_threshold(GC_THRESHOLD)
    if status := main():
        discard(sys.stdout)
    gc.freeze()
    sys.exit(status)
