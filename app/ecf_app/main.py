"""The router: pages at the top, and the sidebar beside each of them."""

from pathlib import Path

import streamlit as st

from ecf_app import url
from ecf_app.session import NoRunError, run_if_any, warm_up
from ecf_app.sidebar.layout import show_sidebar
from ecf_app.widgets.jobs import is_busy
from ecf_app.widgets.links import link
from ecf_app.widgets.text import on_page
from ecf_app.widgets.welcome import has_demo, show_welcome
from ecf_core import EcfError, figures
from ecf_core.errors import one_line
from ecf_core.store import saved_runs

HERE = Path(__file__).parent

# A file of our own, because a named icon would be fetched from the internet.
st.set_page_config("ECF Explorer", str(HERE / "icon.svg"), layout="wide", initial_sidebar_state=270)
for sheet in (
    HERE / "style.css",
    HERE / "widgets/picker.css",
    Path(figures.__file__).with_name("browse.css"),
):
    st.html(sheet)
with st.container(key="script"):
    script = (HERE / "history.js").read_text("utf-8")
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
page = st.navigation(
    [
        st.Page("app_pages/clusters.py", title="Clusters", default=True),
        st.Page("app_pages/why.py", title="Why"),
        st.Page("app_pages/try_it.py", title="Try it"),
        st.Page("app_pages/trends.py", title="Trends"),
        st.Page("app_pages/missing_tags.py", title="Missing tags"),
        st.Page("app_pages/audiences.py", title="Audiences"),
        st.Page("app_pages/compare.py", title="Compare"),
        st.Page("app_pages/data.py", title="Data"),
        st.Page("app_pages/cluster.py", title="Cluster", visibility="hidden"),
        st.Page("app_pages/item.py", title="Item", visibility="hidden"),
    ],
    position="top",
)
url.begin_drawing(page.url_path)
saved = saved_runs()
with st.sidebar:
    show_sidebar(saved)
run = run_if_any()
try:
    page.run()
except NoRunError:
    if not (has_demo() or is_busy()):
        st.switch_page("app_pages/data.py")
    show_welcome(all_damaged=bool(saved.runs or saved.faults))
except (EcfError, MemoryError) as error:
    st.error(on_page(one_line(error)))
    link("clusters", "Back to the clusters")
finally:  # a page may end with `st.stop`
    if run:
        warm_up(run)
