"""Tables that download as CSV, and whose rows can lead to another page."""

import math
import re
from collections.abc import Callable, Sized
from typing import Any

import pandas as pd
import streamlit as st
from streamlit import runtime

from ecf_app import url
from ecf_app.widgets.components import component
from ecf_app.widgets.links import go_to, link, selection_key
from ecf_core.figures import ACCENT
from ecf_core.spreadsheet import to_csv

ROW_HEIGHT = 33
_table_keys = component("table_keys", "keyboard", "enter")


def download(
    table: pd.DataFrame | Callable[[], pd.DataFrame],
    name: str,
    label: str = "Download CSV",
    file_stem: str | None = None,
) -> None:
    """Its byte-order mark tells Excel that the file is UTF-8."""
    download_file(
        lambda: to_csv(table() if callable(table) else table).encode("utf-8-sig"),
        name,
        label,
        f"{file_stem or name}.csv",
        "text/csv",
    )


def download_file(make: Callable[[], bytes], name: str, label: str, file_name: str, mime: str) -> None:
    """The file is made only when asked for."""
    file_name = re.sub(r"[^\w.-]+", "-", file_name)[-100:]

    def made_and_held() -> bytes:
        # Streamlit drops a file that nothing holds after two script runs, and a job's progress makes many.
        content = make()
        runtime.get_instance().media_file_mgr.add(content, mime, "last download", file_name, True)
        return content

    st.download_button(
        label,
        made_and_held,
        file_name,
        mime,
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


@st.fragment
def show_table(
    table: pd.DataFrame,
    name: str,
    columns: dict[str, Any],
    opens: str | Callable[[pd.Series, str], None] | None = None,
    rows: int = 10,
) -> None:
    """Shows `columns`, and downloads all. A click on a row opens its "item" or "cluster": `opens`.

    If that is a function, it gets the row and the column that were clicked.
    """
    key = selection_key(name)
    moved = f"{key} has moved"
    with st.container(key=f"table-{name}", gap=None):
        event: Any = st.dataframe(
            table,
            height=ROW_HEIGHT * (min(max(len(table), 1), rows) + 1) + 2,
            hide_index=True,
            placeholder="",
            column_order=list(columns),
            column_config=columns,
            key=key,
            on_select=(lambda: st.session_state.update({moved: True})) if opens else "ignore",
            selection_mode="single-cell",
            alt=name.replace("-", " "),
        )
        keys = _table_keys(f"keys-{key}") if opens else None
    with st.container(horizontal=True, vertical_alignment="center"):
        download(table, name)
        if isinstance(opens, str):
            st.caption(f"Click a row, or press Enter on it, to open the {opens}.")
    if not (opens and keys and (cells := event["selection"]["cells"]) and 0 <= cells[0][0] < len(table)):
        return
    clicked = st.session_state.pop(moved, False) and not keys.keyboard
    if clicked or keys.enter:
        row, column = table.iloc[cells[0][0]], cells[0][1]
        go_to(opens, **{opens: row[opens]}) if isinstance(opens, str) else opens(row, column)


def show_cluster_links(
    table: pd.DataFrame, figure: str, name: str, rows: int = 8, format: str = "{:.2f}"
) -> None:
    """For a narrow place, where a table would cut the names short."""
    with st.container(gap="xsmall"):
        for row in table.head(rows).itertuples():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.badge(format.format(getattr(row, figure)), color="gray", help=figure.capitalize())
                with st.container():
                    link("cluster", row.name, cluster=row.cluster)
    download(table, name)


def page_of(table: pd.DataFrame, size: int, total: int | None = None) -> pd.DataFrame:
    """The rows of the page that the address names. `total` is for a table that stops after that page."""
    page = _page(total or len(table), size)
    return table.iloc[(page - 1) * size : page * size]


def turn_pages(rows: Sized, size: int) -> None:
    if len(rows) > size:
        st.pagination(math.ceil(len(rows) / size), **url.tied("page", _page(len(rows), size)))


def _page(total: int, size: int) -> int:
    return url.choice("page", range(1, max(math.ceil(total / size), 1) + 1))


def bar(label: str, values: pd.Series, format: str = "%.2f") -> Any:
    """A column drawn as bars, the longest filling the cell."""
    longest = float(values.max()) if len(values) and values.max() > 0 else 1.0
    return st.column_config.ProgressColumn(
        label, format=format, min_value=0, max_value=longest, color=ACCENT, width=130
    )
