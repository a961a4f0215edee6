"""The `ecf` command. Commands import what they need when they run, so that help comes at once."""

import gc
import io
import sys
import warnings

import typer

from ecf_core.cli import app, audience, browse, check, compare, recommend, tags, train
from ecf_core.cli.output import say
from ecf_core.errors import EcfError, one_line

COMMANDS = (
    app.app,
    check.check,
    train.train,
    recommend.recommend,
    recommend.explain,
    recommend.playlists,
    browse.clusters,
    tags.tags,
    audience.audience,
    audience.profile,
    browse.runs,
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = sys.argv[1:] if arguments is None else arguments
    with warnings.catch_warnings():
        warnings.showwarning = lambda message, *_, **__: say(f"Note: {message}")
        try:
            return cli(arguments or ["--help"], prog_name="ecf", standalone_mode=False) or 0
        except typer.TyperException as error:
            say(f"Error: {error.format_message().rstrip('.')}. See ecf --help.")
            return 2
        except (EcfError, MemoryError, OSError) as error:
            say(f"Error: {one_line(error)}")
            return 1


def run_and_exit() -> None:
    # Looking for garbage among the libraries' objects costs about a second, on import and on exit.
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    sys.exit(status)
