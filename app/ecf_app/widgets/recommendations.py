"""A list of recommendations, one of them opened to show its graph."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ecf_app import url
from ecf_app.widgets import text
from ecf_app.widgets.explanation import show_explanation
from ecf_app.widgets.tables import download
from ecf_core.model.explain import Explanation


def show_recommendations(table: pd.DataFrame, explain: Callable[[str], Explanation]) -> None:
    if table.empty:
        st.info("Nothing is left to recommend: every item has been seen or ruled out.")
        return
    opened = url.choice("item", table["item"].tolist())
    for row in table.itertuples():
        with st.container(border=True, key=f"recommendation-{row.rank}"):
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                text.show(text.strong(f"{row.rank}. {row.title}"), text.faint(row.reason))
                if row.item != opened:
                    st.button("Show why", f"why-{row.rank}", on_click=url.put, kwargs={"item": row.item})
            if row.item == opened:
                show_explanation(explain(row.item))
    download(table, "recommendations")
