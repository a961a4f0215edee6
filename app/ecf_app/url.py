"""The address holds each page's state, so that a link restores the view. Its values are never trusted."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

import streamlit as st

REMEMBERED_ADDRESSES = 20


def get(name: str, default: str = "") -> str:
    return st.query_params.get(name, default)


def choice(name: str, options: Sequence[Any]) -> Any:
    """The option that the address names, or else the first."""
    wanted = get(name)
    return next((option for option in options if str(option) == wanted), options[0])


def some(name: str, known: Collection[str]) -> list[str]:
    """The values of a repeated parameter that are known, each once."""
    return [value for value in dict.fromkeys(st.query_params.get_all(name)) if value in known]


def everything() -> dict[str, Any]:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def newest() -> dict[str, Any]:
    """What a change builds on. A click made before the last one is answered brings an older address."""
    trail, sent = st.session_state["trail"], everything()
    return trail[-1] if sent in trail else sent


def put(**values: Any) -> None:
    """One step in the browser's history. An empty value leaves the address."""
    replace(newest() | values)


def replace(values: dict[str, Any]) -> None:
    st.query_params.from_dict({name: value for name, value in values.items() if value not in (None, "", [])})
    st.session_state["trail"] = [*st.session_state["trail"], everything()][-REMEMBERED_ADDRESSES:]


def begin_drawing() -> None:
    if st.session_state.get("trail", [])[-1:] != [everything()]:  # a link or the Back button led here
        st.session_state["trail"] = [everything()]
    st.session_state["drawn_before"], st.session_state["drawn"] = st.session_state.get("drawn", set()), set()


def tied(name: str, value: Any, clears: Sequence[str] = ()) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and writes a change to the address under `name`."""
    return showing(name, value, lambda new: put(**dict.fromkeys(clears), **{name: new}))


def showing(name: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and hands a change to `on_change`."""
    key = f"url-{name}"
    st.session_state["drawn"].add(key)
    # A widget that was away comes back at its default, even if `st.stop` has left its old value behind.
    was_away = key not in st.session_state["drawn_before"] or key not in st.session_state
    if was_away or st.session_state[key] != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: on_change(st.session_state[key])}
