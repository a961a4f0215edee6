"""Take two files, show how they parse, and let the user say which column is which."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from ecf_app.widgets.fields import field_input, option_label
from ecf_core.data.reading.options import NO_COLUMN, ReadOptions
from ecf_core.data.reading.read import preview
from ecf_core.jobs.uploads import keep_upload

INTERACTION_COLUMNS = ("user_column", "item_column", "value_column", "time_column")
ITEM_COLUMNS = ("catalogue_item_column", "title_column", "tags_column")
NEEDED = ("user_column", "item_column", "catalogue_item_column")


def upload(label: str, example: str, key: str | None = None) -> Path | None:
    file = st.file_uploader(label, key=key, help=f"CSV, TSV, gzip, Parquet or Excel. For example: {example}")
    return _kept(file, file.file_id) if file else None


def other_options() -> dict[str, Any]:
    """The reading options that are not columns."""
    fields = {name: field for name, field in ReadOptions.model_fields.items() if not name.endswith("_column")}
    with st.expander("More options"), st.grid(min_column_width=170, vertical_alignment="bottom"):
        return {
            name: field_input(option_label(name), field, field.default, f"read-{name}")
            for name, field in fields.items()
        }


def choose_columns(path: Path, is_items: bool, options: dict[str, Any]) -> dict[str, Any]:
    rows = preview(path, 5, is_items=is_items, **options)
    st.dataframe(rows, hide_index=True, alt="The first rows of the file")
    with st.grid(min_column_width=170):
        return {
            option: st.selectbox(
                option_label(option),
                [*rows.columns, *([] if option in NEEDED else [NO_COLUMN])],
                None,
                placeholder="Automatic",
                key=f"{option}-{path}",
            )
            for option in (ITEM_COLUMNS if is_items else INTERACTION_COLUMNS)
        }


@st.cache_resource(max_entries=8, ttl="1h", show_spinner=False)
def _kept(_file: UploadedFile, file_id: str) -> Path:
    return keep_upload(_file.name, _file.getvalue())
