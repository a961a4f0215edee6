"""A widget for each field of a pydantic model, so that settings and their help are written once."""

from typing import Any, Literal, get_args, get_origin

import streamlit as st
from pydantic.fields import FieldInfo

from ecf_core import Settings
from ecf_core.errors import respelt

LABELS = {
    "name": "Data set name",
    "k_core": "Fewest likes",
    "min_tag_items": "Fewest items for a tag",
    "basket_column": "Order column",
    "catalogue_item_column": "Item id column",
    "tags_column": "Tag columns",
    **{name: field.title for name, field in Settings.model_fields.items() if field.title},
}


def option_label(option: str) -> str:
    """The label of the control for a setting or a reading option."""
    return LABELS.get(option, option.replace("_", " ").capitalize())


def with_labels(message: str) -> str:
    """Messages name Python's keywords. On a page, they should name its controls."""
    return respelt(
        message, lambda option, value: f"“{option_label(option)}”" + (f" = {value}" if value else "")
    )


def field_input(label: str, field: FieldInfo, value: Any, key: str, **look: Any) -> Any:
    """Ranges are left to the model, which checks them in Python and says what is wrong."""
    kind = field.annotation
    if type(None) in get_args(kind):
        kind = get_args(kind)[0]
    look |= {"key": key, "help": field.description}
    if get_origin(kind) is Literal:
        options = list(get_args(kind))
        return st.selectbox(
            label, options, None if value is None else options.index(value), placeholder="Automatic", **look
        )
    if kind is bool:
        return st.checkbox(label, value, **look)
    if kind is int:
        return st.number_input(label, value=value, step=1, placeholder="Automatic", **look)
    if kind is float:
        return st.number_input(
            label, value=None if value is None else float(value), format="%g", placeholder="Automatic", **look
        )
    return st.text_input(label, value or "", placeholder="Automatic", **look)
