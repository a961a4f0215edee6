"""Choose among many items, users, tags or clusters by what they are called."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from ecf_app import url
from ecf_app.session import kept_with_the_run
from ecf_app.widgets.components import component
from ecf_app.widgets.text import counted, warn_of_unknown
from ecf_core import Run
from ecf_core.arrays import best_first
from ecf_core.errors import unknown
from ecf_core.model import TextIndex

OFFERED = 30
_combobox = component("picker", "typed", "edit")


@dataclass(frozen=True, eq=False)
class Choices:
    noun: str
    ids: pd.Index
    names: pd.Index  # what a search looks in
    preference: NDArray[np.number]  # the highest is offered first
    describe: Callable[[int], str] | None = None  # a fuller label; its second line shows in the list

    @property
    def first(self) -> str:
        return self.ids[self._preferred[0]]

    def name_of(self, chosen: str) -> str:
        return self.names[self.ids.get_loc(chosen)]

    def among(self, numbers: NDArray[np.integer]) -> "Choices":
        return Choices(self.noun, self.ids[numbers], self.names[numbers], self.preference[numbers])

    def pick_one(
        self,
        label: str,
        name: str,
        usual: str | None = None,
        clears: Sequence[str] = (),
        placeholder: str = "",
    ) -> str | None:
        """The id under `name` in the address, or else `usual`. With no usual one, the box can be cleared."""
        value = url.get(name) or usual
        known = [value] if value and value in self.ids else []
        self.show_box(label, name, known, _putting(name, clears), placeholder=placeholder, optional=not usual)
        if value and not known:
            raise unknown(self.noun, value[:80], [])
        return value

    def pick_many(
        self,
        label: str,
        name: str,
        clears: Sequence[str] = (),
        placeholder: str = "",
        on_change: Callable[[list[str]], None] | None = None,
    ) -> list[str]:
        """The known ids under `name` in the address."""
        values = [value for value in url.every(name) if value in self.ids]
        self.show_box(
            label, name, values, on_change or _putting(name, clears), placeholder=placeholder, many=True
        )
        warn_of_unknown(self.noun, [value for value in url.every(name) if value not in values])
        return values

    @st.fragment
    def show_box(
        self,
        label: str,
        name: str,
        chosen: list[str],
        on_change: Callable[[list[str]], None],
        *,
        placeholder: str = "",
        many: bool = False,
        optional: bool = False,
    ) -> None:
        """A fragment, so that typing draws only the box again."""
        key = f"pick-{name}"
        typed = str(st.session_state.get(key, {}).get("typed") or "")
        options = [option for option in self._matching(typed[:200]) if not (many and option in chosen)]
        data = {"name": name, "label": label, "placeholder": placeholder, "many": many, "optional": optional}
        data |= {"options": self._labelled(options), "chosen": self._labelled(chosen), "typed": typed}
        if change := _combobox(key, data).edit:
            kept = [value for value in url.newest().get(name, []) if many and value in self.ids]
            on_change(
                [*kept, change["add"]] if "add" in change else [v for v in kept if v != change["remove"]]
            )
            st.rerun()

    def _matching(self, typed: str) -> list[str]:
        if not typed.strip():
            return self.ids[self._preferred].tolist()
        exact = [typed.strip()] if typed.strip() in self.ids else []
        return list(dict.fromkeys([*exact, *self.ids[self._index.best(typed, OFFERED, self.preference)]]))

    def _labelled(self, ids: list[str]) -> list[tuple[str, str]]:
        numbers = self.ids.get_indexer(ids).tolist()
        return list(zip(ids, map(self.describe or self.names.__getitem__, numbers), strict=True))

    @cached_property
    def _preferred(self) -> NDArray[np.intp]:
        return best_first(self.preference.astype(float), OFFERED)

    @cached_property
    def _index(self) -> TextIndex:
        return TextIndex(self.names)


def _putting(name: str, clears: Sequence[str]) -> Callable[[list[str]], None]:
    return lambda values: url.put(**dict.fromkeys(clears), **{name: values})


@kept_with_the_run
def item_choices(run: Run) -> Choices:
    """Namesakes are told apart by their ids."""
    return Choices("item", run.data.items, _told_apart(run.data.titles, run.data.items), run.data.popularity)


@kept_with_the_run
def user_choices(run: Run) -> Choices:
    """Short ids first, which puts numbers in their natural order."""
    users, sizes = run.data.users, np.diff(run.data.likes.indptr)

    def describe(number: int) -> str:
        return f"User {users[number]} · {counted(sizes[number], 'like')}"

    return Choices("user", users, "User " + users, -users.str.len().to_numpy(), describe)


@kept_with_the_run
def tag_choices(run: Run) -> Choices:
    """The catalogue's own tags."""
    return Choices("tag", run.data.tags, run.data.tags, run.data.tag_counts)


@kept_with_the_run
def label_tag_choices(run: Run) -> Choices:
    """With those that were derived, such as decades and phrases of titles."""
    tags = run.data.label_tags
    return Choices("tag", tags.names, tags.names, tags.counts)


def cluster_choices(run: Run) -> Choices:
    """Not kept, since a cluster can be renamed."""
    live = np.flatnonzero(run.forest.sizes)
    numbers, audiences = pd.Index(live.astype(str)), run.model.atlas["audience"].to_numpy()
    return Choices("cluster", numbers, _told_apart(pd.Index(run.names[live]), numbers), audiences[live])


def _told_apart(names: pd.Index, ids: pd.Index) -> pd.Index:
    return names.where(~names.duplicated(keep=False), names + " [" + ids + "]")
