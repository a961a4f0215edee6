"""Broad tastes and clusters as cards, and their tags as chips with shares."""

from collections.abc import Collection, Sequence

import pandas as pd
import streamlit as st

from ecf_app import escape
from ecf_app.widgets import text
from ecf_app.widgets.links import link
from ecf_app.widgets.pictures import pictures
from ecf_core.figures import taste_colour
from ecf_core.model import Model, describe, example_items

TITLES = 4
_WEAK = "Weak: under a quarter of the cluster has it, or no more of it than of the catalogue"


def share_chips(tags: Sequence[str], shares: Sequence[float], weak: Collection[str] = ()) -> str:
    chips = [
        (f"<span class='ecf-tag ecf-weak' title='{_WEAK}'>" if tag in weak else "<span class='ecf-tag'>")
        + f"{escape.markup(tag)} <span class='ecf-share'>{share:.0%}</span></span>"
        for tag, share in zip(tags, shares, strict=True)
    ]
    return f"<div>{' '.join(chips)}</div>"


def cluster_chips(model: Model, cluster: int) -> str:
    about = describe(model, cluster)
    return share_chips(about["tags"], about["shares"], about["weak_tags"])


def show_taste_cards(tastes: pd.DataFrame) -> None:
    with st.grid(min_column_width=270, key="cards"):
        for card in tastes.itertuples():
            with st.container(border=True, gap="xsmall", height="stretch"):
                link("clusters", card.name, broad=card.broad_taste)
                text.show(
                    share_chips(card.tags, card.shares),
                    pictures(card.best_known_items[:TITLES]),
                    *map(text.clipped, card.best_known[:TITLES]),
                    text.faint(f"{card.share_of_likes:.1%} of likes · {text.counted(card.niches, 'niche')}"),
                    _stripe(card.broad_taste),
                )


def show_cluster_cards(model: Model, clusters: pd.DataFrame) -> None:
    """`clusters` are rows of an overview; those of a search say why they match."""
    examples = example_items(model, clusters["cluster"].to_numpy())
    with st.grid(min_column_width=270, key="cards"):
        for card, items in zip(clusters.itertuples(), examples, strict=True):
            facts = [f"Audience {card.audience:,}", text.counted(card.members, "member")]
            if others := (model.groups == card.group).sum() - 1:
                facts.append(text.counted(others, "near-twin"))
            with st.container(border=True, gap="xsmall", height="stretch"):
                link("cluster", card.name, cluster=card.cluster)
                text.show(
                    f"<div class='ecf-why'>{escape.markup(card.why)}</div>" if "why" in clusters else "",
                    share_chips(card.tags, card.shares, card.weak_tags),
                    pictures(model.item_ids[items[:TITLES]]),
                    *map(text.clipped, model.titles[items[:TITLES]]),
                    text.faint(" · ".join(facts)),
                    _stripe(card.broad_taste),
                )


def show_trail(taste: int | None = None, name: str = "") -> None:
    """The way back: to all broad tastes, and to the one that holds this page's subject."""
    with st.container(horizontal=True, vertical_alignment="center", key="way-back"):
        link("clusters", "All tastes", "arrow_back", broad="")
        if taste is not None:
            link("clusters", name, "chevron_right", broad=taste)


def _stripe(taste: int) -> str:
    return f"<div class='ecf-stripe' style='background: {taste_colour(taste)}'></div>"
