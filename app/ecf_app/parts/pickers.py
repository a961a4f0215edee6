"""Choose among many items, users or tags by what they are called."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ecf_app import url
from ecf_app.parts.text import counted
from ecf_core.runs.run import Run
from ecf_core.serving.browse import contains
from ecf_core.serving.ranking import best_first

MOST_OPTIONS = 7000  # a longer list freezes the browser, so then the server does the searching


class Choices:
    """Ids with their labels, in the order to offer them."""

    def __init__(self, ids: Sequence[str], labels: Sequence[str]) -> None:
        self.labels = dict(zip(ids, labels, strict=True))
        self._ids, self._texts = np.array(ids, object), pd.Index(labels, dtype=str)

    def pick_one(
        self, label: str, name: str, usual: str | None = None, clears: Sequence[str] = (), **look: Any
    ) -> str | None:
        """The id under `name` in the address, or else `usual`. With no usual one, the box can be cleared."""
        value = url.get(name) if url.get(name) in self.labels else usual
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
        values = url.some(name, self.labels)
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
        return self.labels.get(option, option)

    def _offered(self, label: str, name: str, chosen: list[str]) -> list[str]:
        if len(self._ids) <= MOST_OPTIONS:
            return self._ids.tolist()
        text = (st.text_input(f"{label}: search all {len(self._ids):,}", key=f"search-{name}") or "").strip()
        exact = [text] if text in self.labels else []
        return list(dict.fromkeys([*chosen, *exact, *self._ids[contains(self._texts, text)][:200]]))


def _kept_with_the_run(build: Callable[[Run], Choices]) -> Callable[[Run], Choices]:
    by_fingerprint = {Run: lambda run: (run.folder, run.manifest.created)}
    return st.cache_resource(max_entries=3, show_spinner=False, hash_funcs=by_fingerprint)(build)  # type: ignore[arg-type]


@_kept_with_the_run
def item_choices(run: Run) -> Choices:
    """Best known first. Namesakes are told apart by their ids."""
    order = best_first(run.data.popularity, len(run.titles))
    shared = run.data.titles.duplicated(keep=False)
    labels = [f"{run.titles[i]} [{run.item_ids[i]}]" if shared[i] else run.titles[i] for i in order]
    return Choices(run.item_ids[order].tolist(), labels)


@_kept_with_the_run
def user_choices(run: Run) -> Choices:
    """Short ids first, which puts numbers in their natural order."""
    users, sizes = run.data.users.tolist(), np.diff(run.data.likes.indptr)
    order = np.argsort(run.data.users.str.len(), kind="stable")
    return Choices(
        [users[u] for u in order], [f"User {users[u]} · {counted(sizes[u], 'like')}" for u in order]
    )


@_kept_with_the_run
def tag_choices(run: Run) -> Choices:
    tags = run.data.tags[best_first(run.data.tag_counts, len(run.data.tags))].tolist()
    return Choices(tags, tags)


def cluster_choices(run: Run) -> Choices:
    table = run.clusters()
    shared = table["name"].duplicated(keep=False)
    labels = table["name"].where(~shared, table["name"] + " [" + table["cluster"].astype(str) + "]")
    return Choices(table["cluster"].astype(str).tolist(), labels.tolist())
