"""Which tastes are rising and falling, and what the last update changed."""

import pandas as pd
import streamlit as st

from ecf_app import url
from ecf_app.session import current_run
from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.links import link
from ecf_app.widgets.pictures import pictures, pictures_switch
from ecf_app.widgets.tables import download, show_table
from ecf_core.figures import share_lines
from ecf_core.model import NEEDS_DATES, has_trends, percent, shares_over_time, surest, timeline_of

LEVELS = ["Broad tastes", "Niches"]
SHOWN, TITLES = 6, 3


def show_changes(changes: pd.DataFrame, summary: str) -> None:
    st.subheader(
        "What the update changed",
        anchor=False,
        help="A cluster has drifted if its members' cosine with its earlier self is under 0.7.",
    )
    text.show(text.line(summary))
    if not (kinds := [kind for kind in changes["change"].unique() if kind != "kept"]):
        return
    kind = url.choice("change", kinds)
    st.segmented_control(
        "Change",
        kinds,
        format_func=str.capitalize,
        required=True,
        label_visibility="collapsed",
        **url.tied("change", kind),
    )
    columns: dict[str, object] = {"name": "Cluster"}
    if kind == "drifted":
        columns["similarity"] = st.column_config.NumberColumn("Cosine", format="%.2f")
    show_table(changes[changes["change"] == kind], "changes", columns, opens="cluster", rows=6)


def show_direction(direction: str, broad: bool) -> None:
    st.subheader(direction.capitalize(), anchor=False)
    table = surest(run.model, direction, broad).head(SHOWN)
    if not (numbers := table.iloc[:, 0].tolist()):
        st.caption(f"None is {direction} by more than chance would explain.")
        return
    lines = share_lines(shares_over_time(run.model, numbers, broad), timeline_of(run.model))
    show_chart(lines, f"The shares of the {direction} tastes over time")
    with st.grid(min_column_width=270, key=direction):
        for number, row in zip(numbers, table.itertuples(), strict=True):
            items = run.items_behind(number, TITLES, broad)
            with st.container(border=True, gap="xsmall", height="stretch"):
                if broad:
                    link("clusters", row.name, broad=number)
                else:
                    link("cluster", row.name, cluster=number)
                text.show(
                    text.strong(f"{percent(row.earlier)} → {percent(row.recent)} of likes"),
                    text.faint(f"Behind the {'rise' if direction == 'rising' else 'fall'}:"),
                    pictures(items["item"]),
                    *map(text.clipped, items["title"]),
                )


run = current_run()
text.page_title("Trends", "Which tastes are gaining or losing their share of the likes.")
if run.last_update:
    show_changes(run.changes(), run.last_update.summary)
if not has_trends(run.model):
    st.info(NEEDS_DATES)
    link("data", "Upload your files", "upload")
    st.stop()

level = url.choice("level", LEVELS)
with st.container(horizontal=True, vertical_alignment="center"):
    st.segmented_control(
        "Level", LEVELS, required=True, label_visibility="collapsed", **url.tied("level", level)
    )
    st.caption(f"{timeline_of(run.model).description}. The recent part is shaded.")
    pictures_switch()
broad = level == LEVELS[0]
show_direction("rising", broad)
show_direction("falling", broad)
with st.container(horizontal=True):
    download(lambda: run.trends(broad), "trends", "Download all trends")
    download(lambda: run.share_over_time(broad=broad), "shares-over-time", "Download all shares over time")
