"""Titles, tags and ids come from users' files. This is the one place that makes them safe to show."""

import html
import re
import textwrap

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns :name: into icons and addresses into links even when escaped. An unseen joiner stops that.
_STILL_ACTIVE = re.compile(
    r"(?<=:)(?=[\w/+-]+:|//)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE
)


def markdown(text: object) -> str:
    """For Markdown, which Streamlit also renders in labels, captions and messages."""
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_ACTIVE.sub("\u2060", " ".join(str(text).split())))


def markup(text: object) -> str:
    """For HTML."""
    return html.escape(str(text))


def plotly(text: object, width: int = 60, lines: int = 3) -> str:
    """For a figure, wrapped to at most `lines` lines."""
    wrapped = textwrap.wrap(str(text), width, max_lines=lines, placeholder="…")
    return "<br>".join(html.escape(line, quote=False).replace("%{", "%&#123;") for line in wrapped)
