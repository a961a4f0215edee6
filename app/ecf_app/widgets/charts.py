"""Put a figure on the page."""

import plotly.graph_objects as go
import streamlit as st

from ecf_app.widgets.links import go_to, selection_key

_CONFIG = {"displayModeBar": False, "showSendToCloud": False}


def show_chart(figure: go.Figure, description: str) -> None:
    st.plotly_chart(figure, config=_CONFIG, key=f"chart-{description}", alt=description)


def show_clickable_chart(figure: go.Figure, description: str) -> None:
    """A point whose customdata is ("cluster", number), ("broad", number) or ("item", id) opens it."""
    event = st.plotly_chart(
        figure,
        config=_CONFIG,
        key=selection_key(description),
        alt=description,
        on_select="rerun",
        selection_mode="points",
    )
    for point in event["selection"]["points"]:
        match point.get("customdata"):
            case ["cluster" | "item" as page, value]:
                go_to(page, **{page: value})
            case ["broad", value]:
                go_to("clusters", broad=value)
