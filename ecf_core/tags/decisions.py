"""Editors' verdicts on suggested tags. They belong to a catalogue, so they outlive any run."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ecf_core.data.dataset import Dataset, Id, id_text
from ecf_core.errors import EcfError
from ecf_core.store.artifacts import USUAL_FOLDER, artifacts_folder
from ecf_core.tags.corrected_file import items_table, with_tags
from ecf_core.tags.landmarks import is_same_catalogue, landmarks_json

FILE = "tag_decisions.sqlite"
# A log that only grows, a batch for each action: the last verdict on a pair counts, and undo drops a batch.
_SCHEMA = """
CREATE TABLE IF NOT EXISTS batches (
    batch INTEGER PRIMARY KEY, dataset TEXT NOT NULL, landmarks TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS decisions (
    batch INTEGER NOT NULL, item TEXT NOT NULL, tag TEXT NOT NULL, decision TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS decisions_by_batch ON decisions (batch);
"""

Pairs: TypeAlias = Iterable[tuple[Id, str]] | pd.DataFrame  # a table has the columns `item` and `tag`


@dataclass(frozen=True)
class TagDecisions:
    """The decisions about one data set, as (item id, tag) pairs. The user's own files are never touched."""

    data: Dataset
    run_folder: Path | None = None

    def accept(self, pairs: Pairs) -> None:
        self._record(self._checked(pairs), "accepted")

    def reject(self, pairs: Pairs) -> None:
        self._record(self._checked(pairs), "rejected")

    def reopen(self, pairs: Pairs) -> None:
        self._record([(id_text(item), tag) for item, tag in _rows(pairs)], "open")

    def undo(self) -> int:
        """Take back the last accept, reject or reopen, and return how many pairs it covered."""
        with _database(self._path) as database:
            last = self._batches(database)[-1:]
            database.executemany("DELETE FROM batches WHERE batch = ?", [last] if last else [])
            return database.execute("DELETE FROM decisions WHERE batch = ?", last).rowcount if last else 0

    def can_undo(self) -> bool:
        with _database(self._path) as database:
            return bool(self._batches(database))

    def table(self) -> pd.DataFrame:
        """item, tag and decision, newest first."""
        with _database(self._path) as database:
            rows = database.execute(
                "SELECT item, tag, decision FROM decisions WHERE batch IN (SELECT value FROM json_each(?))"
                " ORDER BY batch",
                [json.dumps(self._batches(database))],
            )
            latest = {(item, tag.casefold()): (item, tag, decision) for item, tag, decision in rows}
        decided = [row for row in reversed(latest.values()) if row[2] != "open"]
        return pd.DataFrame(decided, columns=["item", "tag", "decision"], dtype=str)

    def applied(self) -> Dataset:
        """The data set with the accepted tags added."""
        accepted = self.table().query("decision == 'accepted'")
        return with_tags(self.data, zip(accepted["item"], accepted["tag"], strict=True))

    def corrected_items(self) -> pd.DataFrame:
        """The catalogue with the accepted tags added, in a form that can be read again."""
        return items_table(self.applied())

    @property
    def _path(self) -> Path:
        """A run in some other artifacts folder goes by that folder's decisions, as its app would."""
        if folder := self.run_folder:
            beside = folder.with_name(FILE)
            if folder.parent.name == USUAL_FOLDER or beside.exists():
                return beside
        return artifacts_folder() / FILE

    def _checked(self, pairs: Pairs) -> list[tuple[str, str]]:
        data = self.data
        return [
            (data.items[data.item_number(item)], data.tags[data.tag_number(tag)])
            for item, tag in _rows(pairs)
        ]

    def _record(self, rows: list[tuple[str, str]], decision: str) -> None:
        if not rows:
            return
        catalogue = [self.data.name, landmarks_json(self.data)]
        with _database(self._path) as database:
            new = database.execute("INSERT INTO batches VALUES (NULL, ?, ?)", catalogue)
            database.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?, ?)", [(new.lastrowid, *r, decision) for r in rows]
            )

    def _batches(self, database: sqlite3.Connection) -> list[int]:
        batches = database.execute("SELECT batch, dataset, landmarks FROM batches ORDER BY batch").fetchall()
        ours = {key: is_same_catalogue(self.data, *key) for key in {row[1:] for row in batches}}
        return [row[0] for row in batches if ours[row[1:]]]


def _rows(pairs: Pairs) -> Iterable[tuple[Id, str]]:
    if not isinstance(pairs, pd.DataFrame):
        return pairs
    if not {"item", "tag"} <= set(pairs.columns):
        raise EcfError("Give (item, tag) pairs, or a table with the columns item and tag.")
    return zip(pairs["item"], pairs["tag"], strict=True)


@contextmanager
def _database(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is kept, or none."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise EcfError(
            f"Cannot use the tag decisions in {str(path)!r}: {error}. Nothing was changed."
        ) from error
