"""Items' pictures, which come from other computers, and so only once a person asks for them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from ecf_app import escape
from ecf_app.session import current_run
from ecf_core.model import picture_addresses

_HELP = (
    "Off at first, because the app otherwise contacts no other computer. "
    "On, your browser fetches each picture from its address in the items file."
)


def pictures_switch() -> None:
    """Draws nothing if the items have no pictures. It is not in the address, so no link can turn it on."""
    if picture_addresses(current_run().data) is not None:
        st.toggle("Pictures (from other computers)", key=_key(), persist_state="session", help=_HELP)


def pictures(items: Iterable[str]) -> str:
    """HTML for `text.show`: a row of these items' pictures, or nothing while the switch is off."""
    images = [
        f"<img src='{escape.markup(address)}' alt='' loading='lazy' referrerpolicy='no-referrer'>"
        for address in _addresses(items)
        if address
    ]
    return f"<div class='ecf-pictures'>{''.join(images)}</div>" if images else ""


def with_pictures(table: pd.DataFrame, columns: dict[str, Any]) -> tuple[pd.DataFrame, dict[str, Any]]:
    """A table of items and its columns for `show_table`, led by a picture while the switch is on."""
    if not (addresses := _addresses(table["item"])):
        return table, columns
    return table.assign(picture=addresses), {"picture": st.column_config.ImageColumn("", width=45), **columns}


def _addresses(items: Iterable[str]) -> list[str]:
    data = current_run().data
    if not st.session_state.get(_key()) or (addresses := picture_addresses(data)) is None:
        return []
    return addresses[data.items.get_indexer(list(items))].tolist()


def _key() -> str:
    return f"pictures-{current_run().folder}"
