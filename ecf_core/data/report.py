"""What was understood when a data set was read."""

from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from ecf_core.data.events import Events
from ecf_core.data.lookups import counted


class Step(BaseModel, frozen=True):
    """The counts left after one step of reading."""

    name: str
    rows: int
    users: int
    items: int

    @classmethod
    def of(cls, name: str, rows: Events) -> "Step":
        users, items = (
            int(np.count_nonzero(counted(numbers, numbers.max(initial=0) + 1)))
            for numbers in (rows.users, rows.items)
        )
        return cls(name=name, rows=len(rows), users=users, items=items)


class RowProblem(BaseModel, frozen=True):
    """Rows of one file that were left out or merged, for one reason."""

    file: str
    reason: str
    count: int
    first_lines: tuple[int, ...] = ()

    def __str__(self) -> str:
        more = " and more" if self.count > len(self.first_lines) else ""
        lines = f" (line {', '.join(map(str, self.first_lines))}{more})" if self.first_lines else ""
        return f"{self.file}: {self.count:,} {'row' if self.count == 1 else 'rows'}: {self.reason}{lines}."


class TagColumn(BaseModel, frozen=True):
    """How one column holds tags: joined in a cell, as a written list, one in a cell, or 1 for its heading."""

    name: str
    form: Literal["joined", "list", "value", "flag"] = "joined"
    joiner: str = "|"  # as typed between the tags of a joined cell
    one_value: bool = False  # an item has at most one, as with a brand
    cells: tuple[str, ...] = ()  # the headings, where numbered columns (genre1, genre2) make up this one


class Report(BaseModel, frozen=True):
    """Stored with every run, so a later field needs a default."""

    columns: dict[str, str] = {}
    options: dict[str, Any] = {}  # the reading options that were given
    resolved: dict[str, Any] = {}  # those worked out from the files, by which later rows are read too
    unused_columns: tuple[str, ...] = ()  # of the interactions; later files are not asked about these
    tag_columns: tuple[TagColumn, ...] = ()
    hidden_tags: tuple[str, ...] = ()  # kept out of labels and suggestions
    merged_tags: dict[str, str] = {}  # each tag that was merged away, and the tag that it became
    steps: tuple[Step, ...] = ()
    problems: tuple[RowProblem, ...] = ()
    notes: tuple[str, ...] = ()
    name_was_given: bool = False  # rather than taken from the file
    item_headings: tuple[str, ...] = ()  # in the items file's order
    tag_joiner: str | None = None  # as typed between tags; None where a cell is not simply joined tags
    added_tags: tuple[tuple[str, str], ...] = ()  # (item, tag) pairs that the items file lacked

    def __repr__(self) -> str:
        columns = ", ".join(f"{option}={column!r}" for option, column in self.columns.items())
        steps = [f"{s.name}: {s.rows:,} rows, {s.users:,} users, {s.items:,} items" for s in self.steps]
        return "\n".join([columns, *steps, *self.remarks()])

    __str__ = __repr__

    def remarks(self) -> list[str]:
        return [*map(str, self.problems), *self.notes]
