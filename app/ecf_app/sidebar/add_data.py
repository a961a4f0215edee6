"""The form that updates the open run with new data."""

import streamlit as st

from ecf_app.sidebar.new_run import form_key, name_box, start_new_run
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.text import errors_shown
from ecf_app.widgets.upload import upload
from ecf_core import EcfError
from ecf_core.jobs import Update
from ecf_core.model import split_ids

IDS = "Ids, one on each line"


@st.fragment
def show_add_data(open_name: str) -> None:
    with st.expander("Add new data", icon=":material/add:"), errors_shown():
        st.caption("Makes a new run that keeps this one's clusters. No row is counted twice.")
        interactions = upload("New interactions", "`user,item,time`", form_key("update", "new-interactions"))
        items = upload("A newer items file", "`item,title,tags`", form_key("update", "new-items"))
        with st.expander("Forget users or items", type="compact"):
            st.caption("They are removed from the new run. Earlier runs hold them until you delete those.")
            users = st.text_area("Users to forget", key=form_key("update", "forget-users"), placeholder=IDS)
            forgotten = st.text_area(
                "Items to forget", key=form_key("update", "forget-items"), placeholder=IDS
            )
        name = name_box("update", "Name of the updated run")
        if st.button("Update", type="primary", width="stretch", disabled=is_busy()):
            if not (interactions or items or users.strip() or forgotten.strip()):
                raise EcfError("Add a file, or name what to forget.")
            start_new_run(
                Update(
                    run=open_name,
                    interactions=interactions,
                    items=items,
                    forget_users=split_ids(users),
                    forget_items=split_ids(forgotten),
                    name=name,
                )
            )
