"""Titles, tags and ids come from users' files. These make them safe to show in HTML and in figures."""

import html
import textwrap


def markup(text: object) -> str:
    """For HTML."""
    return html.escape(str(text))


def plotly(text: object, width: int = 60, lines: int = 3) -> str:
    """For a figure, wrapped to at most `lines` lines."""
    text = " ".join(str(text).split())
    wrapped = [text] if len(text) <= width else textwrap.wrap(text, width, max_lines=lines, placeholder="…")
    return "<br>".join(html.escape(line, quote=False).replace("%{", "%&#123;") for line in wrapped)
