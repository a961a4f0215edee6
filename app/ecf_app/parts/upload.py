"""Take two files, show how they parse, and let the user say which column is which."""

from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.typing import UploadedFile

from ecf_app.parts.fields import field_input
from ecf_core.data.options import NO_COLUMN, ReadOptions
from ecf_core.data.read import preview
from ecf_core.runs.uploads import keep_upload

# For each file: its column options, their labels, and whether the column may be absent.
COLUMNS = {
    False: {
        "user_column": ("User column", False),
        "item_column": ("Item column", False),
        "value_column": ("Value column", True),
        "time_column": ("Time column", True),
    },
    True: {
        "catalogue_item_column": ("Catalogue item column", False),
        "title_column": ("Title column", True),
        "tags_column": ("Tags column", True),
    },
}


def upload(label: str, example: str) -> Path | None:
    file = st.file_uploader(label, help=f"CSV, TSV, gzip, Parquet or Excel. For example: {example}")
    return _kept(file, file.file_id) if file else None


def other_options() -> dict[str, Any]:
    """The reading options that are not columns. Their labels follow the flags that messages name."""
    fields = {name: field for name, field in ReadOptions.model_fields.items() if not name.endswith("_column")}
    with st.expander("More options"), st.grid(min_column_width=170, vertical_alignment="bottom"):
        return {
            name: field_input(
                "Data set name" if name == "name" else name.replace("_", " ").capitalize(),
                field,
                field.default,
                f"read-{name}",
            )
            for name, field in fields.items()
        }


def choose_columns(path: Path, is_items: bool, options: dict[str, Any]) -> dict[str, Any]:
    rows = preview(path, 5, is_items=is_items, **options)
    st.dataframe(rows, hide_index=True, alt="The first rows of the file")
    with st.grid(min_column_width=170):
        return {
            option: st.selectbox(
                label,
                [*rows.columns, *[NO_COLUMN] * optional],
                None,
                placeholder="Automatic",
                key=f"{option}-{path}",
            )
            for option, (label, optional) in COLUMNS[is_items].items()
        }


@st.cache_resource(max_entries=8, ttl="1h", show_spinner=False)
def _kept(_file: UploadedFile, file_id: str) -> Path:
    return keep_upload(_file.name, _file.getvalue())
