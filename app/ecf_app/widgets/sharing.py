"""What leaves the app for a colleague: the report, and the cluster names as a spreadsheet."""

from pathlib import Path
from tempfile import TemporaryDirectory

import streamlit as st

from ecf_app.session import run_name
from ecf_app.widgets import text
from ecf_app.widgets.tables import download, download_file
from ecf_core import Run
from ecf_core.model import names_table
from ecf_core.report import report_html

MOST_MEGABYTES = 50


def show_report_button(run: Run) -> None:
    def report() -> bytes:
        return report_html(run.model, run.manifest, run.last_update).encode()

    download_file(report, "report", "Report to share", f"{run_name()}-report.html", "text/html")


def show_names_file(run: Run) -> None:
    with st.popover("Edit names", icon=":material/edit:", type="tertiary"):
        st.caption("Download the names, edit the name column in a spreadsheet, and bring the file back.")
        download(lambda: names_table(run.model), "names", "Download the names", f"{run_name()}-names")
        with st.form("names-file", clear_on_submit=True, border=False):
            st.file_uploader(
                "The edited file", ["csv", "xlsx"], key="edited-names", max_upload_size=MOST_MEGABYTES
            )
            st.form_submit_button("Import names", on_click=_import_names, args=[run])


def _import_names(run: Run) -> None:
    """As a callback, so that the page is drawn with the new names."""
    if (upload := st.session_state["edited-names"]) is None:
        st.toast("Choose the edited file first.")
        return
    with TemporaryDirectory() as folder, text.errors_shown():
        (path := Path(folder, "names").with_suffix(Path(upload.name).suffix)).write_bytes(upload.getvalue())
        st.toast(f"Changed {text.counted(run.import_names(path), 'name')}.")
