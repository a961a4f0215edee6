"""Editors' verdicts on suggested tags. They belong to a data set's name, so they outlive any run."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import pandas as pd

from ecf_core.data.dataset import Dataset, Id, id_text
from ecf_core.errors import EcfError
from ecf_core.runs.artifacts import artifacts_folder
from ecf_core.serving.ranking import best_first

FILE = "tag_decisions.sqlite"
LANDMARKS = 20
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

Pairs = Iterable[tuple[Id, str]]


@dataclass(frozen=True)
class TagDecisions:
    """The decisions about one data set, as (item id, tag) pairs. The user's own files are never touched."""

    data: Dataset

    def accept(self, pairs: Pairs) -> None:
        self._record(self._checked(pairs), "accepted")

    def reject(self, pairs: Pairs) -> None:
        self._record(self._checked(pairs), "rejected")

    def reopen(self, pairs: Pairs) -> None:
        self._record([(id_text(item), tag) for item, tag in pairs], "open")

    def undo(self) -> int:
        """Take back the last accept, reject or reopen, and return how many pairs it covered."""
        with _database() as database:
            last = self._batches(database)[-1:]
            database.executemany("DELETE FROM batches WHERE batch = ?", [last] if last else [])
            return database.execute("DELETE FROM decisions WHERE batch = ?", last).rowcount if last else 0

    def can_undo(self) -> bool:
        with _database() as database:
            return bool(self._batches(database))

    def table(self) -> pd.DataFrame:
        """item, tag and decision, newest first."""
        with _database() as database:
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
        return self.data.with_tags(zip(accepted["item"], accepted["tag"], strict=True))

    def corrected_items(self) -> pd.DataFrame:
        """The catalogue with the accepted tags added, in a form that can be read again."""
        data = self.applied()
        table = pd.DataFrame({"item": data.items, "title": data.titles, "tags": data.tag_lists})
        if data.other_columns is None:
            return table
        others = data.other_columns.rename(columns={name: f"{name} (original)" for name in table})
        return pd.concat([table, others.reset_index(drop=True)], axis=1)

    def _checked(self, pairs: Pairs) -> list[tuple[str, str]]:
        data = self.data
        return [(data.items[data.item_number(item)], data.tags[data.tag_number(tag)]) for item, tag in pairs]

    def _record(self, rows: list[tuple[str, str]], decision: str) -> None:
        data = self.data
        if not rows:
            return
        landmarks = {data.items[item]: data.titles[item] for item in best_first(data.popularity, LANDMARKS)}
        with _database() as database:
            new = database.execute(
                "INSERT INTO batches VALUES (NULL, ?, ?)", [data.name, json.dumps(landmarks)]
            )
            database.executemany(
                "INSERT INTO decisions VALUES (?, ?, ?, ?)", [(new.lastrowid, *r, decision) for r in rows]
            )

    def _batches(self, database: sqlite3.Connection) -> list[int]:
        rows = database.execute(
            "SELECT batch, landmarks FROM batches WHERE dataset = ? ORDER BY batch", [self.data.name]
        )
        batches = rows.fetchall()
        ours = {
            landmarks: self._is_this_catalogue(json.loads(landmarks))
            for landmarks in {row[1] for row in batches}
        }
        return [batch for batch, landmarks in batches if ours[landmarks]]

    def _is_this_catalogue(self, landmarks: dict[str, str]) -> bool:
        """Two shops may both call a file ratings.csv. They differ if no best-known id has kept its title."""
        items, titles = self.data.items, self.data.titles
        kept = [titles[items.get_loc(item)] == title for item, title in landmarks.items() if item in items]
        return any(kept) or not kept


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    """One transaction: all of it is kept, or none."""
    path = artifacts_folder() / FILE
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=30)) as database, database:
            database.executescript(_SCHEMA)
            yield database
    except (sqlite3.Error, OSError) as error:
        raise EcfError(
            f"Cannot use the tag decisions in {str(path)!r}: {error}. Nothing was changed."
        ) from error
