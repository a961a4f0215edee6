"""Choose among many items, users or tags by what they are called."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from numpy.typing import NDArray

from ecf_app import url
from ecf_app.widgets.text import counted
from ecf_core.arrays import best_first
from ecf_core.model.browse import contains
from ecf_core.run import Run

MOST_OPTIONS = 7000  # a longer list freezes the browser, so then the server does the searching
MOST_FOUND = 200


class Choices:
    """Ids with their labels, in the order to offer them."""

    def __init__(self, ids: pd.Index, labels: pd.Index, order: NDArray[np.intp]) -> None:
        self._ids, self._texts, self._order = ids, labels, order
        self._listed = self._by_id(order if len(ids) <= MOST_OPTIONS else order[:MOST_FOUND])

    @property
    def first(self) -> str:
        return next(iter(self._listed))

    def among(self, numbers: NDArray[np.integer]) -> "Choices":
        return Choices(self._ids[numbers], self._texts[numbers], np.arange(len(numbers)))

    def pick_one(
        self, label: str, name: str, usual: str | None = None, clears: Sequence[str] = (), **look: Any
    ) -> str | None:
        """The id under `name` in the address, or else `usual`. With no usual one, the box can be cleared."""
        value = url.get(name) if url.get(name) in self._ids else usual
        with st.container(gap="xsmall"):
            options, first = self._offered(label, name, [value] if value else []), 0 if usual else None
            st.selectbox(
                label,
                options,
                first,
                self._label,
                filter_mode="contains",
                **url.tied(name, value, clears),
                **look,
            )
        return value

    def pick_many(self, label: str, name: str, clears: Sequence[str] = (), **look: Any) -> list[str]:
        """The ids under `name` in the address."""
        values = url.some(name, self._ids)
        with st.container(gap="xsmall"):
            options = self._offered(label, name, values)
            tie = url.tied(name, values, clears)
            st.multiselect(
                label,
                options,
                None,
                self._label,
                filter_mode="contains",
                select_all=False,
                wrap=True,
                **tie,
                **look,
            )
        return values

    def _label(self, option: str) -> str:
        if option in self._listed:
            return self._listed[option]
        return self._texts[self._ids.get_loc(option)] if option in self._ids else option

    def _by_id(self, numbers: NDArray[np.intp]) -> dict[str, str]:
        return dict(zip(self._ids[numbers].tolist(), self._texts[numbers].tolist(), strict=True))

    def _offered(self, label: str, name: str, chosen: list[str]) -> list[str]:
        if len(self._ids) <= MOST_OPTIONS:
            return list(self._listed)
        text = (st.text_input(f"{label}: search all {len(self._ids):,}", key=f"search-{name}") or "").strip()
        exact = [text] if text in self._ids else []
        found = (
            self._by_id(self._order[contains(self._texts, text)[self._order]][:MOST_FOUND])
            if text
            else self._listed
        )
        if text:
            st.caption("Now pick one below." if found or exact else "Nothing has that in its name.")
        return list(dict.fromkeys([*chosen, *exact, *found]))


def _kept_with_the_run(build: Callable[[Run], Choices]) -> Callable[[Run], Choices]:
    by_fingerprint = {Run: lambda run: (run.folder, run.manifest.created)}
    return st.cache_resource(max_entries=3, show_spinner=False, hash_funcs=by_fingerprint)(build)  # type: ignore[arg-type]


@_kept_with_the_run
def item_choices(run: Run) -> Choices:
    """Best known first. Namesakes are told apart by their ids."""
    data = run.data
    return Choices(
        data.items, _told_apart(data.titles, data.items), best_first(data.popularity, len(data.items))
    )


@_kept_with_the_run
def user_choices(run: Run) -> Choices:
    """Short ids first, which puts numbers in their natural order."""
    users, sizes = run.data.users, np.diff(run.data.likes.indptr)
    endings = pd.Index([f" · {counted(size, 'like')}" for size in range(sizes.max() + 1)])
    return Choices(users, "User " + users + endings[sizes], np.argsort(users.str.len(), kind="stable"))


@_kept_with_the_run
def tag_choices(run: Run) -> Choices:
    return Choices(run.data.tags, run.data.tags, best_first(run.data.tag_counts, len(run.data.tags)))


def cluster_choices(run: Run) -> Choices:
    table = run.clusters()
    numbers = pd.Index(table["cluster"].astype(str))
    return Choices(numbers, _told_apart(pd.Index(table["name"]), numbers), np.arange(len(table)))


def _told_apart(names: pd.Index, ids: pd.Index) -> pd.Index:
    return names.where(~names.duplicated(keep=False), names + " [" + ids + "]")
