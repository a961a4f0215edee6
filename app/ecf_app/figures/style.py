"""Moved to ecf_core.figures.style."""

from ecf_core.figures.style import *  # noqa: F403
