"""The editor's desk: suggestions to decide on, and the decisions so far."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from ecf_app.session import run_name
from ecf_app.widgets import text
from ecf_app.widgets.jobs import begin, is_busy
from ecf_app.widgets.links import link
from ecf_app.widgets.tables import download, page_of, turn_pages
from ecf_core.jobs.tasks import Source, Train
from ecf_core.run import Run
from ecf_core.tags.decisions import Pairs
from ecf_core.tags.suggestions import described

PAGE_SIZE = 10


def show_trial(result: pd.Series) -> None:
    if result["made"]:
        st.write(
            f"In a test on this data, **{result['precision']:.0%}** of the {result['made']:,.0f} trial "
            "suggestions at this level were tags that had been hidden, and they "
            f"recovered {result['recall']:.0%} of the hidden tags."
        )
    else:
        st.write("In a test on this data, no suggestion was this sure, so there is no measured precision.")
    st.caption(
        "Fewer will be right if your catalogue lacks few tags, so read some before you accept them all."
    )
    with st.expander("What that test can and cannot tell", type="compact"):
        st.write(
            "One known tag was hidden from a fifth of the tagged items *before* a second model was trained. "
            "Only a hidden tag counted as right, so a tag that fits but was never in your file counted as "
            "wrong. The test shows how well tags are found when they are missing at random. It cannot tell "
            "how many of your tags are really missing: in a complete catalogue, every suggestion is wrong. "
            "Nor can it tell whether your tags are good ones."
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
        _decide_button(f"Accept all {len(pairs):,}", decisions.accept, pairs)
        _decide_button(f"Reject all {len(pairs):,}", decisions.reject, pairs)
        download(lambda: described(run.model, rows), "tag-suggestions")
    for row in described(run.model, page_of(rows, PAGE_SIZE)).itertuples():
        with st.container(
            border=True, horizontal=True, vertical_alignment="center", key=f"suggestion-{row.Index}"
        ):
            has = ", ".join(run.data.tag_lists[run.data.item_number(row.item)]) or "no tags"
            with st.container(gap=None):
                link("item", row.title, item=row.item)
                text.show(
                    text.strong(f"Add {row.tag}", f"{row.confidence:.0%} sure"),
                    text.faint(f"Has now: {has}."),
                    text.faint(row.evidence),
                )
            _decide_button("Accept", decisions.accept, [(row.item, row.tag)])
            _decide_button("Reject", decisions.reject, [(row.item, row.tag)])
    turn_pages(rows, PAGE_SIZE)


def show_decisions(run: Run, decided: pd.DataFrame) -> None:
    text.show(
        text.faint(
            f"Decisions are kept for every run on “{run.data.name}”, and for later exports of its catalogue. "
            "Your own files are never changed."
        )
    )
    if decided.empty:
        st.info("Nothing is decided yet. Accept or reject some suggestions first.")
        return
    titles = pd.Series(run.model.titles, run.data.items)
    table = decided.assign(title=decided["item"].map(titles).fillna("(not in this run)"))
    columns = {"title": "Title", "tag": "Tag", "decision": "Decision"}
    # A new key for new contents, so that a selection never slides onto other rows.
    key = f"decisions-{pd.util.hash_pandas_object(table).sum()}"
    event = st.dataframe(
        table, hide_index=True, column_order=list(columns), column_config=columns, key=key, on_select="rerun"
    )
    selected = table.iloc[[row for row in event["selection"]["rows"] if 0 <= row < len(table)]]
    settings = run.settings.changed(device="auto")
    retrain = Train(source=Source(run=run_name()), settings=settings, accepted_tags=True, before=run_name())
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Retrain with accepted tags", type="primary", on_click=begin, args=[retrain], disabled=is_busy()
        )
        _decide_button(
            "Reopen selected",
            run.tag_decisions.reopen,
            list(zip(selected["item"], selected["tag"], strict=True)),
        )
        download(run.tag_decisions.corrected_items, "corrected-items", "Corrected items file")
        download(table, "tag-decisions", "Decisions")
    st.caption(
        f"The corrected file has this run's {len(run.data.items):,} items, and none that a filter left out."
    )


def _decide_button(label: str, decide: Callable[[Pairs], None], pairs: list[tuple[str, str]]) -> None:
    """The key names the pairs, so that a second click cannot land on the row that moves into their place."""

    def record() -> None:
        with text.errors_shown():
            decide(pairs)

    st.button(label, f"{label}-{hash(tuple(pairs))}", on_click=record, disabled=not pairs)
