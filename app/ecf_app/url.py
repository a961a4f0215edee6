"""The address holds each page's state, so that Back, a reload and a link restore the view.

A page reads the address, draws, and returns. Widgets only write to the address. Its values are never trusted.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

Address = dict[str, list[str]]

REMEMBERED_ADDRESSES = 20
LONGEST_VALUE = 2000  # servers refuse a long address, so a longer text stays here and its digest goes there
LONG_TEXTS = 100
DIGEST = "text:"


def get(name: str, default: str = "") -> str:
    value = st.query_params.get(name, default)
    return _long_text(value) if value.startswith(DIGEST) else value


def choice(name: str, options: Sequence[Any]) -> Any:
    """The option that the address names, or else the first."""
    wanted = get(name)
    return next((option for option in options if str(option) == wanted), options[0])


def every(name: str) -> list[str]:
    """The values of a repeated parameter, each once."""
    return list(dict.fromkeys(st.query_params.get_all(name)))


def everything() -> Address:
    return {name: st.query_params.get_all(name) for name in st.query_params}


def newest() -> Address:
    """What a change builds on. A click made before the last one is answered brings an older address."""
    trail, sent = st.session_state["trail"], everything()
    return trail[-1] if sent in trail else sent


def put(**values: Any) -> None:
    """Changes some parameters. An empty value leaves the address."""
    replace(newest() | values)


def replace(values: dict[str, Any]) -> None:
    st.query_params.from_dict(
        {name: _shortened(value) for name, value in values.items() if value not in (None, "", [])}
    )
    st.session_state["trail"] = [*st.session_state["trail"], everything()][-REMEMBERED_ADDRESSES:]
    st.session_state["left_at"][st.session_state["page"]] = everything()


def begin_drawing(page: str) -> None:
    """The top bar leads to a bare address. A page that is reached so comes back as it was left."""
    state = st.session_state
    arrived, state["page"] = state.get("page") != page, page
    left_at = state.setdefault("left_at", {})
    if state.get("trail", [])[-1:] != [everything()]:  # a link or the Back button led here
        state["trail"] = [everything()]
    if arrived and not everything() and page in left_at:
        replace(left_at[page])
    left_at[page] = everything()
    state["drawn_before"], state["drawn"] = state.get("drawn", set()), set()


def change_remembered(change: Callable[[Address], Address]) -> None:
    """Applies to the address at which each page was left."""
    left_at = st.session_state["left_at"]
    left_at.update({page: change(address) for page, address in left_at.items()})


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


def _shortened(value: Any) -> Any:
    if not (isinstance(value, str) and (len(value) > LONGEST_VALUE or value.startswith(DIGEST))):
        return value
    digest = DIGEST + hashlib.sha256(value.encode()).hexdigest()[:16]
    texts = _long_texts()
    texts[digest] = value
    for old in list(texts)[:-LONG_TEXTS]:
        del texts[old]
    return digest


def _long_text(digest: str) -> str:
    if digest not in _long_texts():
        st.warning("This link held a long pasted text, which was lost when the app stopped. Paste it again.")
    return _long_texts().get(digest, "")


@st.cache_resource(show_spinner=False)
def _long_texts() -> dict[str, str]:
    return {}
