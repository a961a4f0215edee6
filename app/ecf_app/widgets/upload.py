"""Uploaded files. The Data page's stay with the browser tab, so that leaving the page does not lose them."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st
from rich.filesize import decimal
from streamlit.typing import UploadedFile

from ecf_app.widgets import text
from ecf_app.widgets.jobs import is_busy
from ecf_core.jobs import discard_uploads, keep_upload

FORMS = "CSV, TSV, JSON lines, Parquet or Excel, plain or compressed."


def upload(label: str, example: str, key: str | None = None) -> Path | None:
    file = st.file_uploader(label, key=key, help=f"{FORMS} For example: {example}")
    return _kept(file, file.file_id) if file else None


@st.cache_resource(max_entries=8, ttl="1h", show_spinner=False)
def _kept(_file: UploadedFile, file_id: str) -> Path:
    return keep_upload(_file.name, _file.getvalue())


def lasting_upload(role: str, label: str, example: str, on_change: Callable[[], None]) -> Path | None:
    """The file for `role`, until it is replaced or removed, or a run holds its data."""
    state = st.session_state
    kept, turn = state.setdefault("uploads", {}), state.setdefault(f"{role} uploads", 0)

    def change(path: Path | None) -> None:
        earlier, kept[role] = kept.get(role), path
        in_use = [other.parent for other in kept.values() if other]
        if earlier and earlier.parent not in in_use and not is_busy():
            discard_uploads(earlier)
        state[f"{role} uploads"] += 1  # a new, empty box
        on_change()

    def take() -> None:
        with text.errors_shown():
            if file := state[f"upload-{role}-{turn}"]:
                change(keep_upload(file.name, file.getvalue()))

    if kept.get(role) and not kept[role].exists():
        change(None)
    with st.container(gap="xsmall"):
        st.file_uploader(
            label, key=f"upload-{role}-{turn}", on_change=take, help=f"{FORMS} For example: {example}"
        )
        if path := kept.get(role):
            with st.container(horizontal=True, vertical_alignment="center"):
                text.show(text.strong(path.name, decimal(path.stat().st_size)))
                st.button("Remove", f"remove-{role}", type="tertiary", on_click=change, args=[None])
    return path
