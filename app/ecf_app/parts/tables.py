"""Tables that download as CSV, and whose rows can lead to another page."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from ecf_app.figures.style import ACCENT
from ecf_app.parts.links import go_to, link
from ecf_core.spreadsheet import to_csv

PAGE_OF = {"item": "item", "cluster": "cluster", "user": "why"}
ROW_HEIGHT = 33
LINE_HEIGHT = 28


def download(
    table: pd.DataFrame | Callable[[], pd.DataFrame], name: str, label: str = "Download CSV"
) -> None:
    """The file is made only when asked for. Its byte-order mark tells Excel that it is UTF-8."""
    st.download_button(
        label,
        lambda: to_csv(table() if callable(table) else table).encode("utf-8-sig"),
        f"{name}.csv",
        "text/csv",
        key=f"download-{name}",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def show_table(
    table: pd.DataFrame,
    name: str,
    columns: dict[str, Any],
    opens: str | None = None,
    rows: int = 10,
    lines: int = 1,
) -> None:
    """Shows `columns`, and downloads all. A click on a row opens its item, cluster or user: `opens`."""
    row_height = ROW_HEIGHT + LINE_HEIGHT * (lines - 1)
    event: Any = st.dataframe(
        table,
        height=ROW_HEIGHT + row_height * min(max(len(table), 1), rows) + 2,
        row_height=row_height,
        hide_index=True,
        column_order=list(columns),
        column_config=columns,
        key=f"table-{name}",
        on_select="rerun" if opens else "ignore",
        selection_mode="single-cell",
        alt=name.replace("-", " "),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        download(table, name)
        if opens:
            st.caption(f"Click a row to open the {opens}.")
    if opens and (cells := event["selection"]["cells"]) and 0 <= cells[0][0] < len(table):
        go_to(PAGE_OF[opens], **{opens: table[opens].iloc[cells[0][0]]})


def show_cluster_links(table: pd.DataFrame, figure: str, name: str, rows: int = 8) -> None:
    """For a narrow place, where a table would cut the names short."""
    with st.container(gap="xsmall"):
        for row in table.head(rows).itertuples():
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.badge(f"{getattr(row, figure):.2f}", color="gray", help=figure.capitalize())
                with st.container():
                    link("cluster", row.name, cluster=row.cluster)
    download(table, name)


def bar(label: str, values: pd.Series, format: str = "%.2f") -> Any:
    """A column drawn as bars, the longest filling the cell."""
    longest = float(values.max()) if len(values) and values.max() > 0 else 1.0
    return st.column_config.ProgressColumn(
        label, format=format, min_value=0, max_value=longest, color=ACCENT, width=130
    )
