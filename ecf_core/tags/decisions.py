"""Editors' verdicts on suggested tags. They belong to a catalogue, so they outlive any run."""

import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from ecf_core.data.dataset import Dataset, Id
from ecf_core.data.tag_edits import with_tags
from ecf_core.errors import EcfError
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.tags import log
from ecf_core.tags.catalogue import catalogue_of, continuing, item_marks, saved_catalogue
from ecf_core.tags.corrected_file import CorrectedFile, corrected_file, items_table
from ecf_core.tags.migration import migrate
from ecf_core.tags.review import ADOPTABLE, Review

_REMARKS = ("Accepted tags added", "Earlier tag decisions")  # true of one training, so not passed on

Pairs: TypeAlias = Iterable[tuple[Id, str]] | pd.DataFrame  # a table has the columns `item` and `tag`


@dataclass(frozen=True)
class TagDecisions:
    """The decisions about one data set, as (item id, tag) pairs. The user's own files are never touched."""

    data: Dataset

    def accept(self, pairs: Pairs) -> None:
        self._record(pairs, "accepted")

    def reject(self, pairs: Pairs) -> None:
        self._record(pairs, "rejected")

    def reopen(self, pairs: Pairs) -> None:
        self._record(pairs, "open")

    def adopt(self, catalogue: str) -> int:
        """Apply a catalogue's `unapplied` decisions to the items with their ids. Returns how many."""
        rows = self.review().unapplied
        rows = rows[rows["obstacle"].isin(ADOPTABLE) & (rows["catalogue"] == catalogue)]
        if rows.empty:
            raise EcfError(f"No decision of the catalogue {catalogue!r} is waiting to be applied here.")
        self._record(rows, rows["decision"].to_numpy())
        return len(rows)

    def undo(self, action: int | None = None) -> int:
        """Take back the last action, and return how many pairs it covered. See `Review.to_undo`.

        Given an action's number, nothing happens unless that action is still the last.
        """
        return self._mark(action, undone=True)

    def redo(self, action: int | None = None) -> int:
        """The reverse of `undo`, until something new is decided."""
        return self._mark(action, undone=False)

    def can_undo(self) -> bool:
        return self.review().to_undo is not None

    def review(self) -> Review:
        """One reading of the log, for callers with several questions about it."""
        old = migrate(self._path, self.data)
        with log.reading(self._path) as database:
            return self._review(database, old)

    def revision(self) -> object:
        """Differs after any change to the log, so that a `review` can be kept until then."""
        with log.reading(self._path) as database:
            return log.revision(database)

    def table(self) -> pd.DataFrame:
        """item, tag and decision, newest first."""
        return self.review().table()

    def unapplied(self) -> pd.DataFrame:
        """Earlier decisions that do not apply to this data, each with its reason."""
        return self.review().unapplied_table()

    def applied(self) -> Dataset:
        """The data set with the accepted tags added."""
        return with_tags(self.data, self.review().added_tags(with_new=True))

    def for_training(self, accepted_tags: bool = False) -> Dataset:
        """Without the tags that were taken back and, if asked, with all accepted ones. Its report says so."""
        data, notes = self.data, [note for note in self.data.report.notes if not note.startswith(_REMARKS)]
        if accepted_tags or data.report.added_tags:
            review = self.review()
            data = with_tags(data, review.added_tags(with_new=accepted_tags))
            notes += [
                f"Accepted tags added to the items: {len(data.report.added_tags):,}.",
                *review.remarks(),
            ]
        if data is self.data and len(notes) == len(data.report.notes):
            return data
        return replace(data, report=data.report.model_copy(update={"notes": tuple(notes)}))

    def corrected_file(self) -> CorrectedFile:
        """The items file in its own form, in which only the accepted items' tag cells differ."""
        return corrected_file(self.applied())

    def corrected_items(self) -> pd.DataFrame:
        """The corrected file as a table of text."""
        return items_table(self.applied())

    def saved_with(self, run_folder: Path) -> Dataset:
        """The data set as a run in that folder holds it: its decisions are copied to lie beside the run."""
        data, path, rows = self.data, run_folder.with_name(log.FILE), pd.DataFrame(columns=log.VERDICT)
        with suppress(EcfError):  # a damaged log must not cost a finished training
            rows = self.review().related
        if len(rows) and path.resolve() != self._path.resolve():
            with log.writing(path) as database:
                log.merge(database, rows)
        if not (rows["catalogue"] == catalogue_of(data)).any():
            data = continuing(data, saved_catalogue(run_folder))  # of the run that this one replaces
        return replace(data, catalogue=catalogue_of(data), decisions_folder=path.parent)

    @property
    def _path(self) -> Path:
        return (self.data.decisions_folder or artifacts_folder()) / log.FILE

    def _review(self, database: sqlite3.Connection, old: pd.DataFrame) -> Review:
        verdicts = log.read_verdicts(database)
        if len(old):
            verdicts = pd.concat([old, verdicts]).sort_values("action", kind="stable")
        return Review.of(self.data, verdicts)

    def _record(self, pairs: Pairs, decision: str | np.ndarray) -> None:
        data, rows = self.data, list(_rows(pairs))
        if not rows:
            return
        items = np.array([data.item_number(item) for item, _ in rows])
        tags = data.tags[[data.tag_number(tag) for _, tag in rows]]
        verdicts = item_marks(data, items).assign(catalogue=catalogue_of(data), tag=tags, decision=decision)
        migrate(self._path, data)
        with log.writing(self._path) as database:
            log.add_action(database, verdicts)

    def _mark(self, expected: int | None, undone: bool) -> int:
        old = migrate(self._path, self.data)
        with log.writing(self._path) as database:
            review = self._review(database, old)
            action = review.to_undo if undone else review.to_redo
            if action is None or expected not in (None, action.number):
                return 0
            log.mark_undone(database, action.number, undone)
        return action.count


def _rows(pairs: Pairs) -> Iterable[tuple[Id, str]]:
    if not isinstance(pairs, pd.DataFrame):
        return pairs
    if not {"item", "tag"} <= set(pairs.columns):
        raise EcfError("Give (item, tag) pairs, or a table with the columns item and tag.")
    return zip(pairs["item"].tolist(), pairs["tag"].tolist(), strict=True)
