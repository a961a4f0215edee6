"""Controls for how uploaded files are read. A question stands beside the one that answers it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from ecf_app import escape, url
from ecf_app.widgets import text
from ecf_app.widgets.fields import field_input, option_label
from ecf_core import EcfError
from ecf_core.data import NO_COLUMN, Question, ReadOptions, Report, preview

ROW_COLUMNS = ("user_column", "item_column", "value_column", "event_column", "time_column", "basket_column")
DESCRIBING_COLUMNS = ("title_column", "tags_column")
ID_COLUMNS = ("user_column", "item_column", "catalogue_item_column")
ITEMS_OPTIONS = (
    *("catalogue_item_column", *DESCRIBING_COLUMNS, "tag_separator", "leading_zeros"),
    *("items_encoding", "items_separator", "items_sheet"),
)
FOR_ANY_FILES = ("name", "k_core", "min_tag_items", "no_derived_tags")
WORTHS = ("like", 0.5, 0.25, "ignore", "dislike", "return")
PREVIEW_ROWS = 5


def chosen() -> dict[str, Any]:
    return st.session_state.setdefault("reading options", {})


def _asked() -> dict[str, list[str]]:
    """Each option that the reader has asked about, with its choices. Its control then stays in view."""
    return st.session_state.setdefault("reading questions", {})


def _options_of(is_items: bool, has_items: bool) -> list[str]:
    theirs = (
        ITEMS_OPTIONS if has_items else [o for o in ITEMS_OPTIONS if o.startswith(("items_", "catalogue_"))]
    )
    return [o for o in ReadOptions.model_fields if (o in theirs) == is_items and o not in FOR_ANY_FILES]


def forget_choices(is_items: bool) -> None:
    """For a file that is replaced. The other file keeps its own."""
    has_items = is_items or bool(st.session_state["uploads"].get("items"))
    for option in _options_of(is_items, has_items):
        chosen().pop(option, None)
        _asked().pop(option, None)


def show_file(path: Path, is_items: bool, has_items: bool, outcome: Report | EcfError) -> None:
    """The file's first rows, and its controls. `outcome` is what reading with the present choices gave."""
    options, report = _options_of(is_items, has_items), outcome if isinstance(outcome, Report) else Report()
    question = outcome if isinstance(outcome, Question) and outcome.option in options else None
    rows = _first_rows(path, is_items, chosen())
    if question:
        _asked()[question.option] = question.choices
        with st.container(border=True, key="question"):
            st.warning(text.on_page(str(question)), icon=":material/help:")
            _control(question.option, rows.columns, report)
    if len(rows.columns):
        st.dataframe(
            rows, hide_index=True, alt=f"The first rows of the {'items' if is_items else 'interactions'}"
        )
    if "event_weights" in report.resolved:
        _asked().setdefault("event_weights", [])
    shown = [o for o in options if (o.endswith("_column") and len(rows.columns)) or o in _asked()]
    with st.grid(min_column_width=170, vertical_alignment="bottom"):
        for option in shown:
            if not question or option != question.option:
                _control(option, rows.columns, report)


def show_other_options() -> None:
    with st.expander("More options"), st.grid(min_column_width=170, vertical_alignment="bottom"):
        for option in ReadOptions.model_fields:
            if not option.endswith("_column") and option not in (*_asked(), "event_weights", "tag_edits"):
                _control(option, (), Report())


@st.cache_data(max_entries=8, show_spinner=False)
def _first_rows(path: Path, is_items: bool, options: dict[str, Any]) -> pd.DataFrame:
    with suppress(EcfError):  # reading the whole file says what is wrong
        return preview(path, PREVIEW_ROWS, is_items=is_items, **options)
    return pd.DataFrame()


def _control(option: str, columns: Iterable[str], report: Report) -> None:
    field, label = ReadOptions.model_fields[option], option_label(option)

    def choose(value: Any) -> None:
        chosen()[option] = value

    if option == "event_weights":
        for word in dict.fromkeys([*_asked()[option], *report.resolved.get(option, {})]):
            _worth_control(word, report.resolved.get(option, {}).get(word))
        return
    usual = [] if option == "tags_column" else field.default
    tied = url.showing(f"read-{option}", chosen().get(option, usual), choose)
    if not (option.endswith("_column") or _asked().get(option)):
        field_input(label, field, field.default, **tied)
        return
    names = [*columns, *([] if option in ID_COLUMNS else [NO_COLUMN])] if option.endswith("_column") else []
    earlier = np.ravel(chosen().get(option) or []).tolist()  # perhaps columns of another sheet
    choices = list(dict.fromkeys([*_asked().get(option, []), *names, *earlier]))
    found = report.columns.get(option, NO_COLUMN) if report.steps else None
    look = {
        "placeholder": f"Automatic: {found}" if found else "Choose" if option in _asked() else "Automatic",
        "help": field.description,
        **tied,
    }
    if option == "tags_column":
        st.multiselect(label, choices, **look)
    else:
        st.selectbox(label, choices, None, **look)


def _worth_control(word: str, usual: float | str | None) -> None:
    def choose(worth: float | str | None) -> None:
        worths = chosen().get("event_weights", {}) | {word: worth}
        chosen()["event_weights"] = {word: worth for word, worth in worths.items() if worth}

    def named(worth: float | str) -> str:
        return worth if isinstance(worth, str) else "like" if worth == 1 else f"{worth:.2g} of a like"

    st.selectbox(
        escape.markdown(f"“{word[:40]}” counts as"),
        WORTHS,
        None,
        named,
        placeholder=f"Automatic: {named(usual)}" if usual else "Choose",
        **url.showing(f"worth-{word}", chosen().get("event_weights", {}).get(word), choose),
    )
