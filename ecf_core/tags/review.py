"""Which verdicts in the log apply to a data set, and why the others do not."""

import shlex
from dataclasses import dataclass
from functools import cache, cached_property, partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecf_core.data.dataset import Dataset
from ecf_core.tags.catalogue import TAG_JOINER, UNNAMED, catalogue_of, item_marks
from ecf_core.tags.eligible import one_value_columns

NO_ITEM = "the item is not in this data"
NO_TAG = "no item has that tag any more"
CHANGED = "the item's title or tags have changed"
FILLED = "the item has since been given another value"
ELSEWHERE = "the decision was made on other data"
ADOPTABLE = (CHANGED, FILLED, ELSEWHERE)


@dataclass(frozen=True)
class Action:
    """One accept, reject or reopen, however many pairs it covered."""

    number: int
    count: int
    words: str  # such as "accepting 21 tags"


@dataclass(frozen=True, eq=False)
class Review:
    """The log at one moment, as one data set sees it."""

    data: Dataset
    verdicts: pd.DataFrame  # the log's rows, with `item_number`, `tag_number` and `obstacle` (empty if none)

    @classmethod
    def of(cls, data: Dataset, verdicts: pd.DataFrame) -> "Review":
        numbers = {tag: _tag_number(data, tag) for tag in verdicts["tag"].unique()}
        verdicts = verdicts.reset_index(drop=True).assign(
            item_number=lambda rows: data.items.get_indexer(rows["item"]),
            tag_number=lambda rows: rows["tag"].map(numbers).astype(int),
        )
        return cls(data, verdicts.assign(obstacle=_obstacles(data, verdicts) if len(verdicts) else ""))

    @cached_property
    def decided(self) -> pd.DataFrame:
        """The accepted and rejected pairs, newest first. The last verdict on a pair counts."""
        return _latest(self._fitting.query("undone == 0"), ["item_number", "tag_number"])

    @cached_property
    def accepted(self) -> pd.DataFrame:
        return self.decided[self.decided["decision"] == "accepted"]

    @property
    def accepted_count(self) -> int:
        return len(self.accepted)

    def table(self) -> pd.DataFrame:
        spelt = self.data.tags[self.decided["tag_number"].to_numpy()]
        return self.decided.assign(tag=spelt)[["item", "tag", "decision"]].reset_index(drop=True)

    def added_tags(self, with_new: bool) -> list[tuple[str, str]]:
        """Those that the data has already, unless they were taken back, and perhaps all accepted ones."""
        accepted, known = self._pairs(self.accepted), self._pairs(self._fitting)
        kept = {pair for pair in self.data.report.added_tags if pair in accepted or pair not in known}
        return sorted(kept | accepted if with_new else kept)

    @cached_property
    def unapplied(self) -> pd.DataFrame:
        """Decisions that do not apply here, of this catalogue or of one that may be an export of it."""
        rows, pair = self.verdicts.query("undone == 0"), ["item_number", "tag_number"]
        related = {catalogue_of(self.data), *self._fitting["catalogue"]} if len(rows) else set()
        rows = _latest(rows, ["catalogue", "item", "tag"])
        settled = pd.MultiIndex.from_frame(self._fitting.query("undone == 0")[pair])
        is_open = (rows["obstacle"] != "") & ~pd.MultiIndex.from_frame(rows[pair]).isin(settled)
        return rows[is_open & (rows["catalogue"].isin(related) | rows["obstacle"].isin(ADOPTABLE))]

    @property
    def related(self) -> pd.DataFrame:
        """Every verdict, undone or not, of this catalogue and of those with decisions that may apply."""
        catalogues = {catalogue_of(self.data), *self._fitting["catalogue"], *self.unapplied["catalogue"]}
        return self.verdicts[self.verdicts["catalogue"].isin(catalogues) & self.verdicts["title"].notna()]

    def unapplied_table(self) -> pd.DataFrame:
        rows = self.unapplied.reset_index(drop=True)
        now = rows["item"].map(pd.Series(self.data.titles, self.data.items))
        table = rows.assign(title_then=rows["title"], title_now=now, why=rows["obstacle"])
        return table[["catalogue", "item", "title_then", "title_now", "tag", "decision", "why"]].fillna("")

    def remarks(self) -> list[str]:
        """A count of all that is not applied, with the way to apply it."""
        ways = {
            NO_ITEM: "They apply again when the item is back.",
            NO_TAG: "They apply again when any item has the tag.",
        }
        remarks = []
        for (catalogue, why), rows in self.unapplied.groupby(["catalogue", "obstacle"]):
            way = ways.get(why) or (
                "If the items are the same, apply them under Decisions on the Missing tags page, or with: "
                f"ecf tags --adopt {shlex.quote(catalogue)} (--unapplied lists them). Then retrain with them."
            )
            remarks.append(f"Earlier tag decisions not applied, because {why}: {len(rows):,}. {way}")
        return remarks

    @property
    def to_undo(self) -> Action | None:
        standing = self._fitting.query("undone == 0")["action"]
        return self._action(standing.max()) if len(standing) else None

    @property
    def to_redo(self) -> Action | None:
        """The action that was undone last, unless a new one has been taken since."""
        rows = self._fitting
        undone = rows[(rows["undone"] == 1) & (rows["changed"] > rows["action"].max())]
        return self._action(undone["action"][undone["changed"].idxmax()]) if len(undone) else None

    @cached_property
    def _fitting(self) -> pd.DataFrame:
        return self.verdicts[self.verdicts["obstacle"] == ""]

    def _pairs(self, rows: pd.DataFrame) -> set[tuple[str, str]]:
        return set(zip(rows["item"].tolist(), self.data.tags[rows["tag_number"].to_numpy()], strict=True))

    def _action(self, number: int) -> Action:
        rows = self.verdicts[self.verdicts["action"] == number]
        verbs = {"accepted": "accepting", "rejected": "rejecting", "open": "reopening"}
        verb = " and ".join(verbs[decision] for decision in rows["decision"].unique())
        first = rows.iloc[0]
        what = f"“{first['tag']}” for “{first['title'] or first['item']}”"
        return Action(int(number), len(rows), f"{verb} {what if len(rows) == 1 else f'{len(rows):,} tags'}")


def _latest(verdicts: pd.DataFrame, key: list[str]) -> pd.DataFrame:
    return verdicts.drop_duplicates(key, keep="last").query("decision != 'open'")[::-1]


def _tag_number(data: Dataset, tag: str) -> int:
    number = data.find_tag(tag)
    return -1 if number is None else number


def _obstacles(data: Dataset, verdicts: pd.DataFrame) -> NDArray[np.str_]:
    """An id alone never identifies an item: ids are reused, and two shops both count from 1.

    In its own catalogue an item must have kept its title, or without titles its tags. Between exports
    that nobody named, it must have kept both.
    """
    items, tags = verdicts["item_number"].to_numpy(), verdicts["tag_number"].to_numpy()
    catalogue = catalogue_of(data)
    is_own = (verdicts["catalogue"] == catalogue).to_numpy()
    is_unnamed = verdicts["catalogue"].str.startswith(UNNAMED).to_numpy() & catalogue.startswith(UNNAMED)
    states = verdicts[["item_number", "title", "tags"]].fillna("")
    distinct = states.drop_duplicates()
    compared = states.merge(distinct.join(_compared(data, distinct)), how="left")
    titled, same_title, kept_tags = (compared[name].to_numpy() for name in ("titled", "same", "kept"))
    is_same = np.where(
        is_own, np.where(titled, same_title, kept_tags), is_unnamed & titled & same_title & kept_tags
    )
    columns, is_filled = one_value_columns(data), np.zeros(len(items), bool)
    accepted = (verdicts["decision"] == "accepted").to_numpy() & is_same & (tags >= 0)
    for row in np.flatnonzero(accepted & (compared["gained"].str.len() > 0).to_numpy()):
        rivals = columns[list(compared["gained"].iloc[row] - {tags[row]})]
        is_filled[row] = columns[tags[row]] >= 0 and columns[tags[row]] in rivals
    return np.select(
        [items < 0, tags < 0, ~is_same & is_own, ~is_same, is_filled],
        [NO_ITEM, NO_TAG, CHANGED, ELSEWHERE, FILLED],
        "",
    )


def _compared(data: Dataset, then: pd.DataFrame) -> pd.DataFrame:
    """Whether each item has a title both then and now, the same title, all its tags, and any new ones."""
    now = item_marks(data, then["item_number"].to_numpy()).set_axis(then.index)
    titles = [side["title"].map(lambda title: " ".join(title.casefold().split())) for side in (then, now)]
    number = cache(partial(_tag_number, data))
    numbers = cache(lambda tags: frozenset(map(number, tags.split(TAG_JOINER) if tags else [])))
    tags = list(zip(*(map(numbers, side["tags"].tolist()) for side in (then, now)), strict=True))
    return pd.DataFrame(
        {
            "titled": (titles[0] != "") & (titles[1] != ""),
            "same": titles[0] == titles[1],
            "kept": [had <= has for had, has in tags],
            "gained": [has - had for had, has in tags],
        }
    )
