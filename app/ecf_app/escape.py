"""Titles, tags and ids come from users' files. Pages take from here what makes them safe to show."""

import re

from ecf_core.figures import markup, plotly

__all__ = ["markdown", "markup", "plotly"]

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit turns :name: into icons and addresses into links even when escaped. An unseen joiner stops that.
_STILL_ACTIVE = re.compile(
    r"(?<=:)(?=[\w/+-]+:|//)|(?<=www)(?=\.)|(?<=\w)(?=@)|(?<=[-<>~])(?=[-=>])", re.IGNORECASE
)


def markdown(text: object) -> str:
    """For Markdown, which Streamlit also renders in labels, captions and messages."""
    return _PUNCTUATION.sub(r"\\\g<0>", _STILL_ACTIVE.sub("\u2060", " ".join(str(text).split())))
