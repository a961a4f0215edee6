"""Moved to ecf_core.figures.bars."""

from ecf_core.figures.bars import *  # noqa: F403
