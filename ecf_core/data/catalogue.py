"""The items' titles, tags and other columns, by id, before they meet the interactions."""

from dataclasses import dataclass, replace

import pandas as pd

from ecf_core.data.lookups import is_among
from ecf_core.data.original_items import OriginalItems
from ecf_core.data.reading.names import is_usual_name
from ecf_core.data.report import TagColumn
from ecf_core.data.tag_set import TagSet, one_spelling, tag_key


@dataclass(frozen=True, eq=False)
class Catalogue:
    titles: pd.Series  # by sorted id; empty where there is none
    cells: pd.DataFrame  # the other columns as typed, by the same ids
    tags: pd.DataFrame  # item (an id), tag (as typed) and source
    tag_columns: tuple[TagColumn, ...] = ()
    title_column: str | None = None
    # These are of the items table, and empty where the items came from the interactions' rows.
    id_column: str | None = None
    headings: tuple[str, ...] = ()
    file_name: str = ""
    original: OriginalItems | None = None

    @classmethod
    def from_cells(
        cls, cells: pd.DataFrame, title: str | None, tags: pd.DataFrame, tag_columns: list[TagColumn]
    ) -> "Catalogue":
        titles = cells[title] if title else pd.Series("", cells.index, dtype=str)
        flags = [column.name for column in tag_columns if column.form == "flag"]
        others = cells.drop(columns=[*filter(None, [title]), *flags])
        return cls(titles, others, tags, tuple(tag_columns), title)

    @classmethod
    def empty(cls) -> "Catalogue":
        tags = pd.DataFrame(columns=["item", "tag", "source"], dtype=str)
        return cls.from_cells(pd.DataFrame(index=pd.Index([], dtype=str)), None, tags, [])

    @property
    def ids(self) -> pd.Index:
        return self.titles.index

    def without(self, ids: pd.Index) -> "Catalogue":
        kept = ~is_among(self.ids, ids)
        tags = self.tags[~is_among(self.tags["item"], ids)]
        return replace(self, titles=self.titles[kept], cells=self.cells[kept], tags=tags)

    def over(self, older: "Catalogue") -> "Catalogue":
        """These items, with the `older` ones that are not among them, and the columns that these lack."""
        ids = self.ids.union(older.ids).sort_values()
        titles = self.titles[self.titles != ""].combine_first(older.titles).reindex(ids, fill_value="")
        order = list(dict.fromkeys([*self.cells.columns, *older.cells.columns]))
        cells = self.cells.combine_first(older.cells).reindex(ids, columns=order).fillna("").astype(str)
        columns = {column.name: column for column in (*older.tag_columns, *self.tag_columns)}
        sources = [column.name for column in self.tag_columns]
        # A tags column under a new name takes the place of the old one.
        is_renamed = len(older.tag_columns) == len(self.tag_columns) == 1
        is_replaced = is_among(older.tags["item"], self.ids) & (
            older.tags["source"].isin(sources) | is_renamed
        )
        kept = older.tags[~is_replaced].assign(**{"source": sources[0]} if is_renamed else {})
        return replace(
            self,
            titles=titles,
            cells=cells,
            tags=pd.concat([self.tags, kept]),
            tag_columns=self.tag_columns if is_renamed else tuple(columns.values()),
            title_column=self.title_column or older.title_column,
        )

    def tag_set(self, items: pd.Index) -> TagSet:
        """Spellings of a tag are one. One word in two columns is two tags, named with their columns."""
        pairs = self.tags.assign(item=items.get_indexer(self.tags["item"]))
        pairs = pairs[pairs["item"] >= 0].reset_index(drop=True)
        pairs["key"] = pairs["tag"].map({tag: tag_key(tag) for tag in pairs["tag"].unique().tolist()})
        is_shared = pairs.groupby("key")["source"].transform("nunique") > 1
        named = [_told_apart(rows) for _, rows in pairs[is_shared].groupby("key")]
        alone = pairs[~is_shared].drop_duplicates(["item", "tag"])
        return TagSet.from_pairs(
            pd.concat([alone.assign(tag=one_spelling(alone["tag"])), *named]), len(items)
        )


def _told_apart(rows: pd.DataFrame) -> pd.DataFrame:
    """One word in several columns. A free tag is the same thing as an author's name if they share items."""
    columns = {str(source): group for source, group in rows.groupby("source")}
    free = rows[rows["source"].isin([name for name in columns if is_usual_name(name, "tags_column")])]
    parts = []
    for name, group in columns.items():
        if is_usual_name(name, "tags_column"):
            continue
        tag = one_spelling(group["tag"]).iloc[0]
        if len(free) and 3 * group["item"].isin(free["item"]).sum() >= min(len(group), len(free)):
            parts.append(pd.concat([group, free]).assign(tag=tag, source=name))
            free = free[:0]
        else:
            parts.append(group.assign(tag=f"{tag} ({name})"))
    return pd.concat([*parts, free.assign(tag=one_spelling(free["tag"]))])
