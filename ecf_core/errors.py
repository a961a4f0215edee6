"""The error that users are meant to read."""

import re
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from itertools import islice

_MOST_COMPARED = 50_000
_KEYWORD = re.compile(r'`([a-z_]+)(?:="?([^`"]*)"?)?`')


class EcfError(ValueError):
    """Something the user can put right. The message is one line: the cause and what to do.

    It names an option as Python does, in backticks: `k_core`, or `date_order="day-first"`.
    """


def respelt(message: str, spell: Callable[[str, str | None], str]) -> str:
    """The message with each keyword, and its value if it has one, as a command or a page spells them."""
    return _KEYWORD.sub(lambda found: spell(found[1], found[2]), message)


def unknown(kind: str, wanted: str, known: Iterable[str]) -> EcfError:
    """The error for a name that is not among `known`, with the nearest ones."""
    near = get_close_matches(wanted, list(islice(known, _MOST_COMPARED)), n=3, cutoff=0.5)
    advice = f" Did you mean {', '.join(map(repr, near))}?" if near else ""
    return EcfError(f"Unknown {kind} {wanted!r}.{advice}")


def one_line(error: Exception) -> str:
    """What to tell a user about any failure."""
    if isinstance(error, MemoryError):
        return "Ran out of memory. Use fewer trees or clusters, or trim the data with `k_core`."
    text = " ".join(str(error).splitlines())
    return text if isinstance(error, EcfError) else f"{type(error).__name__}: {text}"
