"""The controls for a list's rules, kept in the address."""

import math
from typing import Any

import streamlit as st

from ecf_app import url
from ecf_app.widgets.pickers import item_choices, label_tag_choices
from ecf_core import Run
from ecf_core.model import Query

BOOSTS = [2.0, 0.5, 1.5, 3.0, 5.0]  # the first is the usual one
CAPS = [2, 1, 3, 4, 5]
FILTERS = ("drop", "require", "exclude")
MORE_RULES = ("any", "deny", "boost", "boost_item", "factor", "cap", "most", "range", "from", "to")


def filter_controls(run: Run, query: Query) -> dict[str, Any]:
    """Arguments of `Steering`, for the rules that most people want."""
    with st.grid(3, min_column_width=200):
        likes = item_choices(run).among(query.history.items)
        rules = {"drop": likes.pick_many("Ignore a like", "drop", placeholder="None")}
        if len(run.data.label_tags.names):
            rules["require_tags"] = label_tag_choices(run).pick_many(
                "Require a tag", "require", placeholder="Any"
            )
            rules["exclude_tags"] = label_tag_choices(run).pick_many(
                "Exclude a tag", "exclude", placeholder="None"
            )
    return rules


def rule_controls(run: Run) -> dict[str, Any]:
    """Arguments of `Steering`, for the rest."""
    items, tags = item_choices(run), label_tag_choices(run)
    rules: dict[str, Any] = {}
    with st.grid(3, min_column_width=200):
        rules["deny"] = items.pick_many("Never list", "deny", placeholder="Any title")
        boosted = {"boost_items": items.pick_many("Boost a title", "boost_item", placeholder="None")}
        if len(run.data.label_tags.names):
            boosted["boost_tags"] = tags.pick_many("Boost a tag", "boost", placeholder="None")
        factor = url.choice("factor", BOOSTS)
        st.selectbox("Boost by", sorted(BOOSTS), format_func="× {:g}".format, **url.tied("factor", factor))
        rules |= {name: dict.fromkeys(chosen, factor) for name, chosen in boosted.items()}
        if len(run.data.label_tags.names):
            rules["any_tags"] = tags.pick_many("Has one of these tags", "any", placeholder="Any")
    with st.grid(3, min_column_width=200):
        if column := _pick_column("Limit items from one", "cap", ["cluster", *run.model.columns.names]):
            most = url.choice("most", CAPS)
            st.selectbox("To at most", sorted(CAPS), **url.tied("most", most))
            rules["caps"] = {column: most}
    with st.grid(3, min_column_width=200):
        if column := _pick_column(
            "Keep to a range of", "range", list(run.model.columns.numeric), ["from", "to"]
        ):
            bounds = _bound("From", "from"), _bound("To", "to")
            rules["ranges"] = {} if bounds == (None, None) else {column: bounds}
    return rules


def repeats_toggle() -> bool:
    repeats = url.choice("repeats", [False, True])
    about = "Items that were liked before may be listed again, with “had it before” as a path of its own."
    st.toggle(
        "Allow repeats", help=about, **url.showing("repeats", repeats, lambda on: url.put(repeats=on or None))
    )
    return repeats


def _pick_column(label: str, name: str, columns: list[str], clears: list[str] | None = None) -> str | None:
    if not columns:
        return None
    column = url.choice(name, [None, *columns])
    st.selectbox(label, columns, None, placeholder="No limit", **url.tied(name, column, clears or ()))
    return column


def _bound(label: str, name: str) -> float | None:
    try:
        value = number if math.isfinite(number := float(url.get(name))) else None
    except ValueError:
        value = None
    st.number_input(label, value=None, format="%g", placeholder="No limit", **url.tied(name, value))
    return value
