"""Results go to stdout; progress and notes go to stderr."""

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Literal, TextIO

from ecf_core.errors import respelt
from ecf_core.progress import OnProgress, Progress
from ecf_core.settings import Settings

if TYPE_CHECKING:
    import pandas as pd

Format = Literal["table", "csv", "json"]
MOST_TABLE_ROWS = 1000
UNWRAPPED_WIDTH = 10_000
# A terminal obeys these, and titles come from users' files.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def with_flags(message: str) -> str:
    """The library's messages name its keywords. A command's should name its flags."""
    return printable(respelt(message, _as_flag))


def _as_flag(keyword: str, value: str | None) -> str:
    if keyword in Settings.model_fields:
        return keyword if value is None else f"--set {keyword}={value}"
    flag = "--" + keyword.replace("_", "-")
    return flag if value in (None, "True") else f"{flag} {value}"


def say(text: str) -> None:
    """Work goes on when nobody reads the notes any more, as after `2>&1 | head -1`."""
    try:
        sys.stderr.write(with_flags(text) + "\n")
        sys.stderr.flush()
    except OSError:
        discard(sys.stderr)


def discard(stream: TextIO) -> None:
    """Sends a failed stream's output nowhere, or Python would fail on it again at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def print_json(value: object) -> None:
    print(json.dumps(value, indent=1, allow_nan=False))


def chosen(format: Format | None, when_piped: Format = "csv") -> Format:
    return format or ("table" if sys.stdout.isatty() else when_piped)


def print_table(table: "pd.DataFrame", format: Format | None) -> None:
    format = chosen(format)
    if format == "json":
        print_json(table.astype(object).where(table.notna(), None).to_dict("records"))
    elif format == "csv":
        from ecf_core.spreadsheet import to_csv

        text = to_csv(table, say)
        sys.stdout.write("\n".join(map(printable, text.split("\n"))) if sys.stdout.isatty() else text)
    else:
        _draw(table)


def _draw(table: "pd.DataFrame") -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name, kind in table.dtypes.items():
        drawn.add_column(
            Text(_cell(name)), justify="right" if kind.kind in "iuf" else "left", overflow="fold"
        )
    for row in table.head(MOST_TABLE_ROWS).itertuples(index=False):
        drawn.add_row(*(Text(_cell(value)) for value in row))
    Console(width=None if sys.stdout.isatty() else UNWRAPPED_WIDTH).print(drawn)
    if len(table) > MOST_TABLE_ROWS:
        say(f"These are the first {MOST_TABLE_ROWS:,} of {len(table):,} rows. --format csv gives them all.")


def _cell(value: object) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.3f}"
    return "" if value is None else printable(", ".join(value) if isinstance(value, list) else str(value))


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A bar in a terminal; elsewhere, a line for each stage."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:

        def show(progress: Progress) -> None:
            if not bar.tasks or bar.tasks[0].description != progress.stage:
                for finished in bar.task_ids:
                    bar.remove_task(finished)
                bar.add_task(progress.stage, total=progress.total or None)
                if not console.is_terminal:
                    say(f"{progress.stage}...")
            bar.update(bar.task_ids[0], completed=progress.done)

        yield show
