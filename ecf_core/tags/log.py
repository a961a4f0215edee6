"""The SQLite file of editors' decisions: a log that only grows, in which an action can be marked undone."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import pandas as pd

from ecf_core.errors import EcfError

FILE = "tag_decisions.sqlite"
# `title` and `tags` are the item's own when the verdict was given.
VERDICT = ["action", "catalogue", "item", "title", "tags", "tag", "decision"]
ACTION = ["action", "undone", "changed"]
# An action's number is the nanosecond at which it was taken, so that two logs can be merged.
_SCHEMA = (
    "CREATE TABLE IF NOT EXISTS actions (action INTEGER PRIMARY KEY, undone INTEGER, changed INTEGER)",
    "CREATE TABLE IF NOT EXISTS verdicts (action INTEGER, catalogue TEXT, item TEXT, title TEXT, tags TEXT,"
    " tag TEXT, decision TEXT, PRIMARY KEY (action, item, tag))",
)


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    """Creates nothing, so it works in a read-only folder."""
    with _connection(path, path if path.exists() else ":memory:") as database:
        database.execute("BEGIN")
        yield database


@contextmanager
def writing(path: Path) -> Iterator[sqlite3.Connection]:
    """One transaction, kept whole or not at all. Other writers wait from its first read on."""
    with _connection(path, path, create=True) as database:
        database.execute("BEGIN IMMEDIATE")
        for statement in _SCHEMA:
            database.execute(statement)
        yield database


def has_table(database: sqlite3.Connection, name: str) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchone())


def read_verdicts(database: sqlite3.Connection) -> pd.DataFrame:
    """Oldest first, each with the state of its action."""
    query = "SELECT * FROM verdicts JOIN actions USING (action) ORDER BY action, verdicts.rowid"
    rows = database.execute(query).fetchall() if has_table(database, "verdicts") else []
    kinds = dict.fromkeys(VERDICT, "str") | dict.fromkeys(ACTION, "int64")
    return pd.DataFrame(rows, columns=list(kinds)).astype(kinds)


def revision(database: sqlite3.Connection) -> object:
    query = "SELECT max(changed), sum(undone), (SELECT max(rowid) FROM verdicts) FROM actions"
    return database.execute(query).fetchone() if has_table(database, "actions") else None


def add_action(database: sqlite3.Connection, verdicts: pd.DataFrame) -> None:
    now = _now(database)
    merge(database, verdicts.assign(action=now, undone=0, changed=now))


def mark_undone(database: sqlite3.Connection, action: int, undone: bool) -> None:
    database.execute(
        "UPDATE actions SET undone = ?, changed = ? WHERE action = ?", [undone, _now(database), action]
    )


def merge(database: sqlite3.Connection, verdicts: pd.DataFrame) -> None:
    """Of two states of one action, the later counts."""
    database.executemany(
        "INSERT INTO actions VALUES (?, ?, ?) ON CONFLICT DO UPDATE"
        " SET undone = excluded.undone, changed = excluded.changed WHERE excluded.changed > changed",
        verdicts[ACTION].drop_duplicates().to_numpy().tolist(),
    )
    database.executemany(
        "INSERT OR IGNORE INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?)", verdicts[VERDICT].to_numpy().tolist()
    )


def _now(database: sqlite3.Connection) -> int:
    """Later than all that is in the log, even if the clock was set back."""
    return max(time.time_ns(), (database.execute("SELECT max(changed) FROM actions").fetchone()[0] or 0) + 1)


@contextmanager
def _connection(path: Path, target: Path | str, create: bool = False) -> Iterator[sqlite3.Connection]:
    try:
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(target, timeout=30)) as database, database:
            yield database
    except (sqlite3.Error, OSError) as error:
        advice = " It and its folder must be writable." if create else ""
        raise EcfError(
            f"Cannot use the tag decisions in {str(path)!r}: {error}.{advice} Nothing was changed."
        ) from error
