"""The paper's own tables, kept apart from everything measured here."""

import streamlit as st

from ecf_app import url
from ecf_app.compare import findings
from ecf_app.widgets.tables import show_table
from ecf_core.experiments import PAPER, TABLES, published_table

SUBJECTS = {
    "Table 2": "Accuracy of the top 20",
    "Table 3": "Cluster quality",
    "Table A1": "Accuracy of the top 5 and 10",
    "Table A3": "LightGCN as the backbone",
}
DATA_SETS = ["MovieLens", "Last-FM", "Xbox"]


def show_published() -> None:
    findings.show(
        "The paper reports that ECF is more accurate than each of its baselines on all three data sets."
    )
    st.info(
        f"**Reference only: not measured here.** These are the figures of *{PAPER}*. "
        "Its splits are not ours, its Last-FM is other data and its Xbox data is private, "
        "so compare orderings and not values."
    )
    data = url.choice("data", DATA_SETS)
    st.segmented_control("The paper's data set", DATA_SETS, required=True, **url.tied("data", data))
    for name in TABLES:
        table = published_table(name)
        if len(table := table[table["data"] == data]):
            st.subheader(f"{SUBJECTS[name]} (the paper's {name})", anchor=False)
            figures = {column: st.column_config.NumberColumn(format="%.4f") for column in table.columns[2:]}
            show_table(table, f"published-{name.lower().replace(' ', '-')}", {"model": "Model", **figures})
