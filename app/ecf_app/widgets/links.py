"""Ways from one page to another, keeping the run."""

from typing import Any, NoReturn

import streamlit as st

from ecf_app import escape, url
from ecf_app.session import run_name


def link(page: str, label: str, icon: str | None = None, **state: Any) -> None:
    icon = icon and f":material/{icon}:"
    st.page_link(
        f"app_pages/{page}.py", label=escape.markdown(label), icon=icon, query_params=_address(state)
    )


def go_to(page: str, **state: Any) -> NoReturn:
    # Streamlit changes the address before the page, and Back stops there, so this page's state must stay.
    st.switch_page(f"app_pages/{page}.py", query_params=url.everything() | _address(state))


def _address(state: dict[str, Any]) -> dict[str, Any]:
    values = {"run": run_name(), **state}
    return {
        name: value if isinstance(value, list) else str(value)
        for name, value in values.items()
        if value is not None
    }
