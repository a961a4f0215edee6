"""Hide a tag from the labels, or merge it into another. The edits take effect in the next training."""

import pandas as pd
import streamlit as st

from ecf_app import url
from ecf_app.widgets import text
from ecf_app.widgets.pickers import Choices
from ecf_app.widgets.tables import download
from ecf_app.widgets.upload import lasting_upload
from ecf_core import Dataset
from ecf_core.data import TagSet, edits_in, read_edits, with_tag_edits
from ecf_core.jobs import discard_uploads

EDITS_LISTED = 30


def waiting_edits(subject: str) -> dict[str, str | None]:
    """This tab's edits to a run's tags, or with "" to those of the uploaded files."""
    return st.session_state.setdefault("tag edits", {}).setdefault(subject, {})


def show_tag_editor(data: Dataset, subject: str) -> None:
    """`data` has the waiting edits applied."""
    tags, waiting, edits = data.label_tags, waiting_edits(subject), edits_in(data.report)

    def edit(changes: dict[str, str | None]) -> None:
        waiting.update(changes)
        url.put(tag=None, into=None)

    def take_file() -> None:
        if path := st.session_state["uploads"].pop("tag-edits", None):
            with_tag_edits(data, given := read_edits(path))  # refuses a circle of merges
            edit(dict(given))
            discard_uploads(path)

    st.subheader("Hide or merge tags", anchor=False)
    st.caption("A hidden tag is left out of labels and suggestions, and still works as a filter.")
    choices = Choices("tag", tags.names, tags.names, tags.counts, lambda n: _described(tags, n))
    tag = into = None
    with st.grid(2, min_column_width=300, vertical_alignment="bottom"):
        with st.container(), text.errors_shown():
            tag = choices.pick_one("Tag to edit", "tag", placeholder="Such as to-read")
        with st.container(), text.errors_shown():
            into = choices.pick_one("Merge it into", "into", placeholder="Leave empty to hide it")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Merge" if into else "Hide", on_click=edit, args=[{tag: into}], disabled=tag in (None, into)
        )
        if edits:
            download(
                pd.DataFrame({"tag": list(edits), "becomes": list(edits.values())}),
                "tag-edits",
                "Download the edits",
            )
    for name, target in list(edits.items())[:EDITS_LISTED]:
        with st.container(horizontal=True, vertical_alignment="center", width="content"):
            text.show(text.strong(name, f"merged into {target}" if target else "hidden"))
            st.button("Undo", f"undo-tag-{name}", type="tertiary", on_click=edit, args=[{name: name}])
    if len(edits) > EDITS_LISTED:
        st.caption(f"The download has all {len(edits):,}. To undo one there, let the tag become itself.")
    with st.expander("Take edits from a file"):
        lasting_upload("tag-edits", "A tag on each row, and what it becomes", "`tag,becomes`", take_file)


def _described(tags: TagSet, number: int) -> str:
    return f"{tags.names[number]}\n{text.counted(tags.counts[number], 'item')}, from {tags.sources[number]}"
