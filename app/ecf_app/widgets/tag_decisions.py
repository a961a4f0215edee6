"""An editor's decisions so far: undoing them, retraining with them, and those that do not apply."""

from collections.abc import Callable
from time import monotonic

import pandas as pd
import streamlit as st

from ecf_app import escape
from ecf_app.session import run_name
from ecf_app.widgets import text
from ecf_app.widgets.jobs import begin, is_busy
from ecf_app.widgets.tables import download, download_file
from ecf_core import Run
from ecf_core.data import with_tags
from ecf_core.jobs import DataSource, Train
from ecf_core.tags import ADOPTABLE, Pairs, Review, corrected_name, corrected_remarks

DOUBLE_CLICK_SECONDS = 0.8


def current_review(run: Run) -> Review:
    return _review(run, (str(run.folder), run.manifest.created, run.tag_decisions.revision()))


@st.cache_resource(max_entries=1, show_spinner=False)
def _review(_run: Run, identity: object) -> Review:
    """After "Accept all" the log is long, and most clicks do not change it."""
    return _run.tag_decisions.review()


def show_counts(review: Review) -> None:
    counts = f"{review.accepted_count:,} accepted, {len(review.decided) - review.accepted_count:,} rejected"
    if len(review.unapplied):
        counts += f", {len(review.unapplied):,} not applied (see Decisions)"
    if added := len(review.data.report.added_tags):
        counts += f". This run was trained with {text.counted(added, 'accepted tag')}."
    st.caption(counts)


def show_undo(run: Run, review: Review) -> None:
    """A button is tied to the action that it names, so a stale click takes back no other."""

    def change(label: str, mark: Callable[[int], int], action: int) -> None:
        last_label, last_time = st.session_state.get("last_undo", ("", 0))
        if label != last_label or monotonic() - last_time > DOUBLE_CLICK_SECONDS:
            with text.errors_shown():
                mark(action)
            st.session_state["last_undo"] = label, monotonic()

    decisions, row = run.tag_decisions, st.container(horizontal=True)
    for label, mark, action, effect in (
        ("Undo", decisions.undo, review.to_undo, "Takes back"),
        ("Redo", decisions.redo, review.to_redo, "Restores"),
    ):
        if action or label == "Undo":
            with row.container(horizontal=True, vertical_alignment="center", wrap=False, width=440):
                st.button(
                    label,
                    f"{label}-{action and action.number}",
                    icon=f":material/{label.lower()}:",
                    on_click=change,
                    args=[label, mark, action and action.number],
                    disabled=not action,
                )
                st.caption(
                    escape.markdown(f"{effect} {action.words}.") if action else "Nothing to take back."
                )


def show_decisions(run: Run, review: Review) -> None:
    st.caption(
        "Decisions are kept for every run on this catalogue, and for its later exports. "
        "Your own files are never changed."
    )
    if review.decided.empty and not run.data.report.added_tags:
        st.info("Nothing is decided yet. Accept or reject some suggestions first.")
    else:
        _show_decided(run, review)
    if len(review.unapplied):
        _show_unapplied(run, review)


def _show_decided(run: Run, review: Review) -> None:
    decisions = run.tag_decisions
    table = review.table().assign(title=run.model.titles[review.decided["item_number"]])
    columns = {"title": "Title", "tag": "Tag", "decision": "Decision"}
    # A new key for new contents, so that a selection never slides onto other rows.
    key = f"decisions-{pd.util.hash_pandas_object(table).sum()}"
    event = st.dataframe(
        table, hide_index=True, column_order=list(columns), column_config=columns, key=key, on_select="rerun"
    )
    selected = table.iloc[[row for row in event["selection"]["rows"] if 0 <= row < len(table)]]
    settings = run.manifest.next_settings
    retrain = Train(
        source=DataSource(run=run_name()), settings=settings, accepted_tags=True, before=run_name()
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Retrain with accepted tags", type="primary", on_click=begin, args=[retrain], disabled=is_busy()
        )
        decide_button(
            "Reopen selected", decisions.reopen, list(zip(selected["item"], selected["tag"], strict=True))
        )
        download_file(
            lambda: decisions.corrected_file().content,
            "corrected-items",
            "Corrected items file",
            corrected_name(run.data),
            "application/octet-stream",
        )
        download(table, "tag-decisions", "Decisions")
    for remark in corrected_remarks(with_tags(run.data, review.added_tags(with_new=True))):
        st.caption(escape.markdown(remark))


def _show_unapplied(run: Run, review: Review) -> None:
    def adopt(catalogue: str) -> None:
        with text.errors_shown():
            run.tag_decisions.adopt(catalogue)

    st.subheader("Earlier decisions that are not applied", anchor=False)
    st.caption(
        "An id alone does not prove that an item is the same one, so compare the titles before you apply "
        "these. A decision whose item or tag is not in this data applies again when that is back."
    )
    columns = {
        "title_then": "Title then",
        "title_now": "Title now",
        "tag": "Tag",
        "decision": "Decision",
        "why": "Why not",
    }
    for catalogue, rows in review.unapplied_table().groupby("catalogue"):
        st.dataframe(rows, hide_index=True, column_order=list(columns), column_config=columns)
        if count := int(rows["why"].isin(ADOPTABLE).sum()):
            label = f"These are the same items: apply {text.counted(count, 'decision')}"
            st.button(label, f"adopt-{catalogue}", on_click=adopt, args=[catalogue])


def decide_button(label: str, decide: Callable[[Pairs], None], pairs: list[tuple[str, str]]) -> None:
    """The key names the pairs, so that a second click cannot land on the row that moves into their place."""

    def record() -> None:
        with text.errors_shown():
            decide(pairs)

    st.button(label, f"{label}-{hash(tuple(pairs))}", on_click=record, disabled=not pairs)
