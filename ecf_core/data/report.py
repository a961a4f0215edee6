"""What was understood when a data set was read."""

from pydantic import BaseModel


class Step(BaseModel, frozen=True):
    """The counts left after one step of reading."""

    name: str
    rows: int
    users: int
    items: int


class Problem(BaseModel, frozen=True):
    """Rows of one file that were left out or merged, for one reason."""

    file: str
    reason: str
    count: int
    first_lines: tuple[int, ...] = ()

    def __str__(self) -> str:
        more = " and more" if self.count > len(self.first_lines) else ""
        lines = f" (line {', '.join(map(str, self.first_lines))}{more})" if self.first_lines else ""
        return f"{self.file}: {self.count:,} {'row' if self.count == 1 else 'rows'}: {self.reason}{lines}."


class Report(BaseModel, frozen=True):
    """Stored with every run, so a later field needs a default."""

    columns: dict[str, str] = {}
    steps: tuple[Step, ...] = ()
    problems: tuple[Problem, ...] = ()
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
