"""A list of recommendations, one of them opened to show its graph."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

from ecf_app import url
from ecf_app.widgets import text
from ecf_app.widgets.explanation import show_explanation
from ecf_app.widgets.links import link
from ecf_app.widgets.pictures import pictures, pictures_switch
from ecf_app.widgets.tables import download
from ecf_core import Explanation, Run, Steering
from ecf_core.model import listed

NAMED_LIKES = 5


class Question(NamedTuple):
    run: Run
    user: str | None
    history: list[str] | None
    steering: Steering

    def recommend(self) -> pd.DataFrame:
        return self.run.recommend(self.user, history=self.history, steering=self.steering)

    def explain(self, item: str) -> Explanation:
        return self.run.explain(self.user, item, history=self.history, steering=self.steering)

    def fewest_likes(self, item: str) -> pd.DataFrame:
        return self.run.fewest_likes(self.user, item, history=self.history, steering=self.steering)


def show_recommendations(question: Question) -> None:
    table = question.recommend()
    if table.empty:
        st.info("Nothing is left to recommend: every item has been seen or ruled out.")
        return
    opened = url.choice("item", table["item"].tolist())
    pictures_switch()
    for row in table.itertuples():
        with st.container(border=True, key=f"recommendation-{row.rank}"):
            with st.container(horizontal=True, vertical_alignment="center"):
                title = text.strong(f"{row.rank}. {row.title}")
                text.show(text.beside(pictures([row.item]), title + text.faint(row.reason)))
                # It stays in place once pressed, so that the keyboard's focus does too.
                label = "Shown below" if row.item == opened else "Show why"
                st.button(label, f"why-{row.rank}", on_click=url.put, kwargs={"item": row.item})
            if row.item == opened:
                show_explanation(question.explain(row.item))
                if row.kind != "repeat":
                    _show_fewest_likes(question, row.item)
    download(table, "recommendations")


def _show_fewest_likes(question: Question, item: str) -> None:
    likes = question.fewest_likes(item)
    if likes.empty:
        st.caption("No likes were found without which it would leave the top 10.")
        return
    named = [f"“{title}”" for title in likes["title"][:NAMED_LIKES]]
    if more := len(likes) - len(named):
        named.append(text.counted(more, "more like"))
    address = {name: values for name, values in url.everything().items() if name not in ("view", "item")}
    address |= {"user": [question.user] if question.user else []}
    address |= {"drop": [*url.every("drop"), *likes["item"]]}
    with st.container(gap="xsmall", key="fewest-likes"):
        text.show(text.line(f"Without {listed(named)}, it would leave the top 10."))
        link(
            "try_it", f"Try it without {'that like' if len(likes) == 1 else 'those likes'}", "tune", **address
        )
