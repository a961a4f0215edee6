"""Flags that several commands share."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ecf_core.cli.output import Format
from ecf_core.errors import EcfError

if TYPE_CHECKING:
    from ecf_core.run import Run

Command = Callable[..., Any]
RunName = Annotated[
    str | None, Option("--run", metavar="NAME", help="A run's name or folder (default: the newest).")
]
FormatOption = Annotated[Format | None, Option("--format", help="Default: a table in a terminal, else data.")]
User = Annotated[str | None, Option(metavar="ID", help="A user of the run.")]
History = Annotated[
    list[str] | None, Option(metavar="ID,ID", help="Items liked; with --user, in today's basket.")
]
Length = Annotated[int, Option("-k", metavar="N", help="How many to list.")]
Assignments = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="A setting; repeat for more.")
]


def open_run(name: str | None) -> "Run":
    from ecf_core.run import load
    from ecf_core.store.artifacts import find_run

    return load(find_run(name))


def check_subject(user: str | None, history: list[str] | None, everyone: bool) -> None:
    if (user is not None or history is not None) == everyone:
        raise EcfError("Give --user, --history or both, or else --all.")


def id_list(texts: list[str] | None) -> list[str] | None:
    """Comma-separated, and repeats of the flag add up."""
    from ecf_core.model.arguments import split_ids

    return None if texts is None else split_ids("\n".join(texts))


def ids_from(flag: str, texts: list[str] | None, file: Path | None, kind: str) -> list[str] | None:
    """Those of a flag and those of its file."""
    from ecf_core.model.arguments import read_ids

    for text in texts or []:
        if text.lower().endswith((".txt", ".csv", ".tsv")) and Path(text).is_file():
            raise EcfError(f"{flag} takes ids, and {text!r} is a file. Use {flag}-file.")
    return id_list(texts) if file is None else [*(id_list(texts) or []), *read_ids(file, kind)]


def key_values(assignments: list[str] | None) -> dict[str, str]:
    pairs = [text.partition("=") for text in assignments or []]
    if bare := [key for key, sign, _ in pairs if not sign]:
        raise EcfError(f"Expected KEY=VALUE, not {bare[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in pairs}


def flags_of(build: Callable[..., Any], name: str) -> Callable[[Command], Command]:
    """Gives a command the flags of `build` in place of its parameter `name`, which gets the result."""
    flags = inspect.signature(build).parameters

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def with_flags(**values: Any) -> Any:
            built = build(**{key: values.pop(key) for key in flags})
            return command(**values, **{name: built})

        own = [
            parameter
            for parameter in inspect.signature(command).parameters.values()
            if parameter.name != name
        ]
        return declare(with_flags, [*own, *flags.values()])

    return decorate


def declare(function: Callable[..., Any], parameters: list[inspect.Parameter]) -> Callable[..., Any]:
    function.__signature__ = inspect.Signature([p.replace(kind=p.KEYWORD_ONLY) for p in parameters])  # type: ignore[attr-defined]
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function
