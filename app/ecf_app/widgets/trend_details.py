"""One cluster's or broad taste's share over time, and the items that moved it."""

import streamlit as st

from ecf_app.widgets import text
from ecf_app.widgets.charts import show_chart
from ecf_app.widgets.pictures import with_pictures
from ecf_app.widgets.tables import download, show_table
from ecf_core.figures import share_lines
from ecf_core.model import Model, items_behind, percent, shares_over_time, timeline_of, trend_table


def show_trend(model: Model, number: int, broad: bool) -> None:
    time, trend = timeline_of(model), trend_table(model, broad, [number]).iloc[0]
    st.subheader("Its share of likes over time", anchor=False)
    state = "No sure change" if trend["direction"] == "steady" else trend["direction"].capitalize()
    shares = f"{percent(trend['recent'])} of likes, against {percent(trend['earlier'])} before"
    text.show(text.line(f"{state}: {shares}."), text.faint(time.description))
    over_time = shares_over_time(model, [number], broad)
    show_chart(share_lines(over_time, time, legend=False), "Its share of likes over time")
    download(over_time, "share-over-time")
    if trend["direction"] != "steady":
        st.markdown(f"**The items behind the {'rise' if trend['change'] > 0 else 'fall'}**")
        columns = {
            "title": "Title",
            "recent_likes": f"Likes a {time.unit}, lately",
            "earlier_likes": "Before",
        }
        items, columns = with_pictures(items_behind(model, number, broad), columns)
        show_table(items, "items-behind", columns, opens="item")
