"""The one progress report that the command line, the app and library users all listen to."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    """`done` of `total` steps of a stage; a stage of unknown length has a total of 0."""

    stage: str
    done: int = 0
    total: int = 0
    loss: float | None = None  # the mean over an epoch, given at its last step


OnProgress = Callable[[Progress], None]


def silent(progress: Progress) -> None:
    """The listener for callers who want no report."""
