"""The row of views at the top of a page."""

from collections.abc import Sequence

import streamlit as st

from ecf_app import url


def pick_view(views: list[str], clears: Sequence[str] = ()) -> str:
    view = url.choice("view", views)
    tie = url.tied("view", view, clears)
    st.segmented_control("View", views, required=True, label_visibility="collapsed", wrap=True, **tie)
    return view
