"""Where a command's table goes: to stdout, or with --out into a file, whole or not at all."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from ecf_core.cli.options import FormatOption, flags_of
from ecf_core.cli.output import Format, chosen, print_table, say
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    import pandas as pd

ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Results:
    format: Format | None
    out: Path | None

    def give(self, table: "pd.DataFrame", when_drawn: list[str] | None = None) -> None:
        """A terminal is too narrow for some tables, so it gets only the columns `when_drawn`."""
        if self.out is None:
            drawn = when_drawn and chosen(self.format) == "table"
            print_table(table.filter(when_drawn) if drawn else table, self.format)
            return
        from ecf_core.store.atomic import whole_file

        with whole_file(self.out) as draft:
            _WRITERS[self.out.suffix.lower()](table, draft)
        say(f"Wrote {len(table):,} row{'s' * (len(table) != 1)} to {self.out}.")


def _write_csv(table: "pd.DataFrame", path: Path) -> None:
    from ecf_core.spreadsheet import to_csv

    path.write_text(to_csv(table, say), encoding="utf-8", newline="")


def _write_json_lines(table: "pd.DataFrame", path: Path) -> None:
    """Not by pandas, which rounds numbers."""
    with path.open("w", encoding="utf-8", newline="") as file:
        for first in range(0, len(table), ROWS_AT_ONCE):
            part = table.iloc[first : first + ROWS_AT_ONCE]
            rows = part.astype(object).where(part.notna(), None).to_dict("records")
            file.writelines(json.dumps(row, allow_nan=False) + "\n" for row in rows)


_WRITERS: dict[str, Callable[["pd.DataFrame", Path], object]] = {
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
    ".jsonl": _write_json_lines,
    ".ndjson": _write_json_lines,
    ".csv": _write_csv,
}


def _results(
    format: FormatOption = None,
    out: Annotated[
        Path | None,
        Option(metavar="FILE", help="Write a .parquet, .jsonl or .csv file in place of printing."),
    ] = None,
) -> Results:
    """Refuses a bad file name before the work is done."""
    if out is None:
        return Results(format, None)
    out = out.expanduser()
    if out.suffix.lower() not in _WRITERS:
        raise EcfError(f"--out takes a name that ends in .parquet, .jsonl or .csv, not {out.name!r}.")
    if format is not None:
        raise EcfError("Leave out --format: the ending of the --out file's name decides.")
    if out.is_dir() or not out.parent.is_dir():
        fault = "it is a folder" if out.is_dir() else "its folder does not exist"
        raise EcfError(f"Cannot write {str(out)!r}, as {fault}.")
    return Results(None, out)


with_results = flags_of(_results, "results")
