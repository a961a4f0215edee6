"""What was understood of a data set."""

import numpy as np
import streamlit as st

from ecf_app.figures.curves import long_tail
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.fields import with_labels
from ecf_app.widgets.tables import bar, show_table
from ecf_core import Dataset, Run
from ecf_core.data import steps_table, tag_coverage, tags_table
from ecf_core.evaluation import MODEL_TITLES, shortfall


def show_data_report(data: Dataset) -> None:
    with st.grid(5, min_column_width=105):
        for kind, count in (data.counts | {"tags": len(data.label_tags.names)}).items():
            st.metric(kind.capitalize(), f"{count:,}")
        st.metric("Items with a tag", f"{tag_coverage(data):.1%}")
    columns = [
        f"{option.removesuffix('_column').replace('_', ' ')}: {name}"
        for option, name in data.report.columns.items()
    ]
    text.show(
        text.faint("Columns used"),
        text.chips(columns),
        text.bulleted(text.line(with_labels(remark)) for remark in data.report.remarks()),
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
            _show_commonest_tags(data)
        with st.container():
            st.subheader("Activity", anchor=False)
            show_chart(long_tail(np.diff(data.likes.indptr), "Users"), "Likes for each user")
        with st.container():
            st.subheader("Popularity", anchor=False)
            show_chart(long_tail(data.popularity, "Items"), "Likes for each item")


def _show_commonest_tags(data: Dataset) -> None:
    table = tags_table(data)
    if table.empty:
        st.write("There are no tags and no titles to make them from, so clusters are named by their members.")
        return
    show_table(
        table, "tags", {"tag": "Tag", "source": "From", "items": bar("Items", table["items"], "%d")}, rows=6
    )


def show_accuracy(run: Run) -> None:
    if not run.manifest.metrics:
        return
    st.subheader("Accuracy on held-out likes", anchor=False, help="Higher is better.")
    if warning := shortfall(run.manifest.metrics):
        st.warning(text.on_page(warning))
    text.show(text.line(run.manifest.test))
    figures = {
        name: st.column_config.NumberColumn(title, format="%.3f")
        for name, title in MODEL_TITLES.items()
        if name in run.metrics
    }
    show_table(run.metrics, "accuracy", {"metric": "Metric", **figures})
