"""What was understood of a data set."""

import numpy as np
import pandas as pd
import streamlit as st

from ecf_app.figures.curves import long_tail
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.fields import with_labels
from ecf_app.widgets.tables import show_table
from ecf_core.arrays import best_first
from ecf_core.data.dataset import Dataset
from ecf_core.data.shape import steps_table, tag_coverage
from ecf_core.figures.bars import weight_bars


def show_data_report(data: Dataset) -> None:
    with st.grid(5, min_column_width=105):
        for kind, count in data.counts.items():
            st.metric(kind.capitalize(), f"{count:,}")
        st.metric("Items with a tag", f"{tag_coverage(data):.1%}")
    columns = [
        f"{option.removesuffix('_column').replace('_', ' ')}: {name}"
        for option, name in data.report.columns.items()
    ]
    text.show(
        text.faint("Columns used"),
        text.chips(columns),
        *(text.line(with_labels(remark)) for remark in data.report.remarks()),
    )
    with st.grid(2, min_column_width=340, gap="medium"):
        with st.container():
            st.subheader("Left after each step", anchor=False)
            counts = {
                name: st.column_config.NumberColumn(name.capitalize(), format="localized")
                for name in ("rows", "users", "items")
            }
            show_table(
                steps_table(data),
                "reading-steps",
                {"step": "Step"} | counts,
            )
        with st.container():
            st.subheader("Commonest tags", anchor=False)
            tags = best_first(data.tag_counts, 6)
            shares = pd.Series(data.tag_counts[tags] / len(data.items))
            show_chart(weight_bars(pd.Series(data.tags[tags]), shares), "The share of items with each tag")
        with st.container():
            st.subheader("Activity", anchor=False)
            show_chart(long_tail(np.diff(data.likes.indptr), "Users"), "Likes for each user")
        with st.container():
            st.subheader("Popularity", anchor=False)
            show_chart(long_tail(data.popularity, "Items"), "Likes for each item")
