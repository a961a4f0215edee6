"""Ways from one page to another, keeping the run."""

from typing import Any, NoReturn

import streamlit as st

from ecf_app import escape
from ecf_app.session import run_name


def link(page: str, label: str, icon: str | None = None, **state: Any) -> None:
    icon = icon and f":material/{icon}:"
    st.page_link(
        f"app_pages/{page}.py", label=escape.markdown(label), icon=icon, query_params=_address(state)
    )


def go_to(page: str, **state: Any) -> NoReturn:
    st.session_state["visit"] = st.session_state.get("visit", 0) + 1
    st.switch_page(f"app_pages/{page}.py", query_params=_address(state))


def selection_key(name: str) -> str:
    """For a table or a chart whose click leads away. Under a lasting key, the click would be made again."""
    return f"selection-{st.session_state.get('visit', 0)}-{name}"


def _address(state: dict[str, Any]) -> dict[str, Any]:
    values = {"run": run_name(), **state}
    return {
        name: value if isinstance(value, list) else str(value)
        for name, value in values.items()
        if value is not None
    }
