"""The form that starts a training job."""

from typing import Any

import streamlit as st

from ecf_app import session
from ecf_app.widgets.fields import field_input
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.text import errors_shown
from ecf_core.data.named import DATASETS
from ecf_core.jobs.runner import start_job
from ecf_core.jobs.tasks import Source, Train
from ecf_core.settings import Settings
from ecf_core.store.artifacts import run_folder
from ecf_core.store.folder import check_destination

OWN_DATA = "This run's data"
MAIN_FIELDS = ("device", "trees", "clusters", "top_m", "top_n", "seed")


@st.fragment
def show_retrain() -> None:
    run, open_name = session.run_if_any(), session.run_name()
    with st.expander("Retrain", icon=":material/refresh:"):
        top = st.container()  # the button stays beside the progress, however long the form
        sources = [OWN_DATA] * bool(run) + list(DATASETS)
        about = "\n".join(f"- **{name}**: {named.description}" for name, named in DATASETS.items())
        dataset = st.selectbox("Data set", sources, help=f"For your own files, use the Data page.\n{about}")
        # The run may come from a machine with a GPU.
        usual = run.settings.changed(device="auto") if run else Settings()
        usual = usual.changed(**_inputs(["recipe"], usual, open_name))
        values = _inputs(MAIN_FIELDS, usual, (open_name, usual.recipe))
        with st.expander("Advanced", type="compact"):
            advanced = [name for name in Settings.fields_of(usual.recipe)[1:] if name not in MAIN_FIELDS]
            values |= _inputs(advanced, usual, (open_name, usual.recipe))
            name = st.text_input("Name", placeholder="Automatic", help="What to call the new run.").strip()
        if top.button("Train", type="primary", width="stretch", disabled=is_busy()):
            with top, errors_shown():
                if name:
                    check_destination(run_folder(name), overwrite=False)
                source = Source(run=open_name) if dataset == OWN_DATA else Source(dataset=dataset)
                start_job(
                    Train(
                        source=source, settings=usual.changed(**values), name=name or None, before=open_name
                    )
                )
                st.rerun()


def _inputs(names: Any, usual: Settings, scope: object) -> dict[str, Any]:
    """`scope` is part of each key, so that the widgets start afresh when it changes."""
    fields = Settings.model_fields
    return {
        name: field_input(fields[name].title or name, fields[name], getattr(usual, name), f"{name}-{scope}")
        for name in names
    }
