"""Users' text on a page. `show` takes the HTML that the other functions make."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import streamlit as st

from ecf_app import escape
from ecf_app.widgets.fields import with_labels
from ecf_core import EcfError
from ecf_core.errors import one_line
from ecf_core.model import counted as worded_count

NAMED_UNKNOWN = 10


def show(*pieces: str) -> None:
    st.html(f"<div class='ecf-text'>{''.join(pieces)}</div>")


def heading(text: str) -> str:
    return f"<h1>{escape.markup(text)}</h1>"


def line(text: str) -> str:
    return f"<div>{escape.markup(text)}</div>"


def clipped(text: str) -> str:
    """One line, with the whole text as its tooltip."""
    return f"<div class='ecf-clipped' title='{escape.markup(text)}'>{escape.markup(text)}</div>"


def faint(text: str) -> str:
    return f"<div class='ecf-faint'>{escape.markup(text)}</div>"


def strong(text: str, note: str = "") -> str:
    return f"<div><strong>{escape.markup(text)}</strong> {_chip(note) if note else ''}</div>"


def chips(tags: Iterable[str]) -> str:
    return f"<div>{' '.join(map(_chip, tags))}</div>"


def beside(picture: str, words: str) -> str:
    return f"<div class='ecf-beside'>{picture}<div>{words}</div></div>"


def numbered(pieces: Iterable[str]) -> str:
    return "<ol>" + "".join(f"<li>{piece}</li>" for piece in pieces) + "</ol>"


def bulleted(pieces: Iterable[str]) -> str:
    return "<ul>" + "".join(f"<li>{piece}</li>" for piece in pieces) + "</ul>"


def counted(count: int, noun: str) -> str:
    return worded_count(count, noun) or f"0 {noun}s"


def warn_of_unknown(noun: str, values: Sequence[str]) -> None:
    if values:
        named = ", ".join(repr(value[:40]) for value in values[:NAMED_UNKNOWN])
        more = f" and {len(values) - NAMED_UNKNOWN:,} more" if len(values) > NAMED_UNKNOWN else ""
        st.warning(escape.markdown(f"Left out {counted(len(values), f'unknown {noun}')}: {named}{more}."))


def page_title(title: str, purpose: str) -> None:
    show(heading(title), faint(purpose))


def on_page(message: str) -> str:
    """An error or a notice as Markdown."""
    return escape.markdown(with_labels(message))


@contextmanager
def errors_shown() -> Iterator[None]:
    """Turns a failure that the user can put right into a message on the page."""
    try:
        yield
    except (EcfError, MemoryError) as error:
        st.error(on_page(one_line(error)))


def _chip(text: str) -> str:
    return f"<span class='ecf-tag'>{escape.markup(text)}</span>"
