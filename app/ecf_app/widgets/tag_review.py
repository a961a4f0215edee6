"""Suggested tags for an editor to decide on, and how such suggestions did in a test."""

import pandas as pd
import streamlit as st

from ecf_app.session import run_name
from ecf_app.widgets import text
from ecf_app.widgets.jobs import begin, is_busy, show_progress
from ecf_app.widgets.links import link
from ecf_app.widgets.tables import download, page_of, turn_pages
from ecf_app.widgets.tag_decisions import decide_button
from ecf_core import EcfError, Run
from ecf_core.jobs import SuggestTags
from ecf_core.tags import described, suggestible_tags

PAGE_SIZE = 10


def offer_search(run: Run) -> None:
    try:
        suggestible_tags(run.data)
    except EcfError as error:
        st.info(str(error))
        return
    st.write(
        "First the suggestions are put to a test: some known tags are hidden, and have to be found again. "
        "This is done once for each run."
    )
    if is_busy():
        show_progress()
    else:
        st.button(
            "Find missing tags", type="primary", on_click=begin, args=[SuggestTags(run=run_name() or "")]
        )


def show_trial(result: pd.Series, is_filtered: bool) -> None:
    if result["made"]:
        st.write(
            f"In a test on this data, **{result['precision']:.0%}** of the {result['made']:,.0f} trial "
            "suggestions at this level were tags that had been hidden, and they "
            f"recovered {result['recall']:.0%} of the hidden tags."
            + " That is over all tags and items, not only those that you filter by."
            * is_filtered
        )
    else:
        st.write("In a test on this data, no suggestion was this sure, so there is no measured precision.")
    st.caption(
        "Fewer will be right if your catalogue lacks few tags, so read some before you accept them all."
    )
    with st.expander("What that test can and cannot tell", type="compact"):
        st.write(
            "One known tag was hidden from a fifth of the tagged items. Only a hidden tag counted as right, "
            "so a tag that fits but was never in your file counted as wrong: the more gaps your catalogue "
            "has, the more the test understates. It cannot tell how many of your tags are really missing: "
            "in a complete catalogue, every suggestion is wrong. Nor can it tell whether your tags are "
            "good ones."
        )


def show_suggestions(run: Run, rows: pd.DataFrame) -> None:
    if rows.empty:
        st.info("No undecided suggestion matches. Lower the confidence, or clear the tag and the item.")
        return
    decisions = run.tag_decisions
    pairs = list(
        zip(run.model.item_ids[rows["item"]], run.data.tags.to_numpy(object)[rows["tag"]], strict=True)
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        decide_button(f"Accept all {len(pairs):,}", decisions.accept, pairs)
        decide_button(f"Reject all {len(pairs):,}", decisions.reject, pairs)
        download(lambda: described(run.model, rows), "tag-suggestions")
    for row in described(run.model, page_of(rows, PAGE_SIZE)).itertuples():
        with st.container(
            border=True, horizontal=True, vertical_alignment="center", key=f"suggestion-{row.Index}"
        ):
            has = ", ".join(run.data.tag_lists[run.data.item_number(row.item)]) or "no tags"
            column = f" to {run.data.tag_column(row.tag).name}" * (len(run.data.report.tag_columns) > 1)
            with st.container(gap=None, width=720):
                link("item", row.title, item=row.item)
                text.show(
                    text.strong(
                        f"Add {run.data.tag_as_typed(row.tag)}{column}", f"{row.confidence:.0%} sure"
                    ),
                    text.faint(f"Has now: {has}."),
                    text.faint(row.evidence),
                )
            decide_button("Accept", decisions.accept, [(row.item, row.tag)])
            decide_button("Reject", decisions.reject, [(row.item, row.tag)])
    turn_pages(rows, PAGE_SIZE)
