"""Bring decisions that version 0.1.0 stored into the log. Its own tables are read and never changed.

That version recorded no catalogue, only a data set's name and its 20 best-known items, the landmarks.
"""

import json
import sqlite3
import zlib
from contextlib import suppress
from pathlib import Path

import pandas as pd

from ecf_core.data.dataset import UNNAMED, Dataset
from ecf_core.errors import EcfError
from ecf_core.store.artifacts import artifacts_folder
from ecf_core.store.folder import read_run
from ecf_core.store.manifest import is_run, read_manifest
from ecf_core.tags import log
from ecf_core.tags.catalogue import catalogue_of, item_marks

_KEY = ["action", "item", "tag"]


def migrate(path: Path, data: Dataset) -> pd.DataFrame:
    """Returns the old verdicts that are still not in the log. Those of other data have no title or tags."""
    # A run outside the artifacts folder used to keep its decisions inside it.
    source = path if path.exists() else artifacts_folder() / log.FILE
    with log.reading(source) as database:
        if not log.has_table(database, "batches"):
            return pd.DataFrame()
        waiting, is_first_time = _waiting(database), not log.has_table(database, "verdicts")
    if is_first_time and source == path:
        with suppress(EcfError), log.writing(path) as database:
            _migrate_with_old_runs(database, waiting, path.parent)
            waiting = _waiting(database)
    if waiting.empty:
        return waiting
    claimed = _claimed(waiting, data)
    others = waiting.drop(claimed.index) if source == path else waiting[:0]
    try:
        if len(claimed):
            with log.writing(path) as database:
                log.merge(database, claimed)
    except EcfError:  # a read-only log is migrated in memory each time
        return pd.concat([claimed, others])
    return others


def _waiting(database: sqlite3.Connection) -> pd.DataFrame:
    old = pd.read_sql(
        "SELECT batch, dataset AS catalogue, landmarks, item, tag, decision"
        " FROM decisions JOIN batches USING (batch)",
        database,
    )
    # Before any action of today's, and apart from those of another old file.
    first = zlib.crc32("".join(old["landmarks"][:1]).encode()) << 24
    old = old.assign(action=first + old["batch"].astype("int64"), title=None, tags=None, undone=0, changed=0)
    moved = pd.MultiIndex.from_frame(log.read_verdicts(database)[_KEY])
    return old[~pd.MultiIndex.from_frame(old[_KEY]).isin(moved)].drop(columns="batch")


def _migrate_with_old_runs(database: sqlite3.Connection, waiting: pd.DataFrame, folder: Path) -> None:
    """The runs that the decisions were made on know best which items were meant."""
    for run in filter(is_run, sorted(folder.glob("[!.]*"))):
        with suppress(EcfError):
            if read_manifest(run).format_version > 2:
                continue
            data = read_run(run).model.data
            log.merge(database, claimed := _claimed(waiting, data))
            # Undo used to erase a verdict, so a tag that was trained with and has none was undone.
            pairs = pd.DataFrame(data.report.added_tags, columns=["item", "tag"]).assign(action=0)
            undone = pairs.merge(claimed[["item", "tag", "decision"]], how="left").query("decision.isna()")
            log.merge(database, _marked(undone.assign(decision="accepted", undone=1, changed=0), data))


def _claimed(waiting: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    batches = waiting.groupby(["catalogue", "landmarks"]).groups
    ours = [row for key, rows in batches.items() if _is_same_catalogue(data, *key) for row in rows]
    return _marked(waiting[waiting.index.isin(ours) & waiting["item"].isin(data.items)], data)


def _marked(verdicts: pd.DataFrame, data: Dataset) -> pd.DataFrame:
    if verdicts.empty:
        return verdicts.reindex(columns=[*log.VERDICT, "undone", "changed"])
    marks = item_marks(data, data.items.get_indexer(verdicts["item"])).set_axis(verdicts.index)
    return verdicts.assign(title=marks["title"], tags=marks["tags"], catalogue=catalogue_of(data))


def _is_same_catalogue(data: Dataset, name: str, landmarks_json: str) -> bool:
    stored = json.loads(landmarks_json)
    if isinstance(stored, dict):  # the earliest stores hold only titles
        stored = [True, [(item, title, []) for item, title in stored.items()]]
    name_was_given, landmarks = stored
    if name != data.name and (name_was_given or data.report.name_was_given):
        return False
    strictly = name != data.name or name == UNNAMED
    alike = [_resembles(data, strictly, *landmark) for landmark in landmarks if landmark[0] in data.items]
    return any(alike) and 2 * sum(alike) >= (len(landmarks) if strictly else len(alike))


def _resembles(data: Dataset, strictly: bool, item: str, title: str, tags: list[str]) -> bool:
    """Titles decide where both have one. Tags may have been added to either."""
    number = data.item_number(item)
    title_now, tags_now = data.titles[number], {tag.casefold() for tag in data.tag_lists[number]}
    tags_agree = set(tags) <= tags_now or tags_now <= set(tags)
    if strictly:
        return title == title_now and tags_agree
    return tags_agree if item in (title, title_now) else title == title_now
