"""The form that trains a new run."""

from functools import partial
from typing import Any

import streamlit as st

from ecf_app import escape, session, url
from ecf_app.sidebar.new_run import name_box, start_new_run
from ecf_app.widgets.fields import field_input, option_label
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.tag_editor import waiting_edits
from ecf_app.widgets.text import errors_shown
from ecf_core import Settings
from ecf_core.data import DATASETS
from ecf_core.jobs import DataSource, Train

OWN_DATA = "This run's data"
MAIN_FIELDS = ("device", "trees", "clusters", "top_m", "top_n", "seed")


@st.fragment
def show_retrain() -> None:
    run, open_name = session.run_if_any(), session.run_name()
    typed = st.session_state.setdefault(f"typed-settings-{open_name}", {})
    with st.expander("Retrain", icon=":material/refresh:"):
        top = st.container()  # the button stays beside the progress, however long the form
        sources = [OWN_DATA] * bool(run) + list(DATASETS)
        about = "\n".join(f"- **{name}**: {named.description}" for name, named in DATASETS.items())
        dataset = st.selectbox("Data set", sources, help=f"For your own files, use the Data page.\n{about}")
        usual = run.manifest.next_settings if run else Settings()
        usual = usual.changed(**_inputs(["recipe"], usual, typed))
        used = Settings.fields_of(usual.recipe)
        values = _inputs([name for name in used if name in MAIN_FIELDS], usual, typed)
        with st.expander("Advanced", type="compact"):
            values |= _inputs([name for name in used[1:] if name not in MAIN_FIELDS], usual, typed)
            name = name_box("train", "Name")
        if unused := ", ".join(option_label(name) for name in typed if name not in used):
            st.caption(escape.markdown(f"Kept for the other recipe, as this one does not use it: {unused}."))
        if top.button("Train", type="primary", width="stretch", disabled=is_busy()):
            with top, errors_shown():
                given = {name: value for name, value in values.items() if value not in (None, "")}
                source = _own_data(open_name or "") if dataset == OWN_DATA else DataSource(dataset=dataset)
                settings = Settings(recipe=usual.recipe, **given)
                start_new_run(Train(source=source, settings=settings, name=name, before=open_name))


def _own_data(name: str) -> DataSource:
    """With the edits to its tags that wait on the Data page."""
    edits = waiting_edits(name)
    return DataSource(run=name, options={"tag_edits": edits} if edits else {})


def _inputs(names: list[str], usual: Settings, typed: dict[str, Any]) -> dict[str, Any]:
    """Each box shows what was typed into it, under any recipe, or else the usual value."""
    values = {name: typed.get(name, getattr(usual, name)) for name in names}
    for name, value in values.items():
        field = Settings.model_fields[name]
        # Streamlit lets a box be emptied only if it has no default of its own.
        default = field.default if isinstance(field.default, str | bool) else None
        tie = url.showing(f"setting-{name}", value, partial(typed.__setitem__, name))
        field_input(option_label(name), field, default, **tie)
    return values
