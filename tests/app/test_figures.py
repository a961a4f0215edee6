import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecf_core.figures.why_graph import explanation_network, why_graph
from ecf_core.model.explain import explain
from ecf_core.model.query import make_query


@given(st.integers(0, 239), st.integers(0, 9))
def test_both_ends_of_the_graph_add_up_to_the_score_on_screen(run, user, place):
    user = f"u{user}"
    explanation = run.explain(user, run.recommend(user)["item"][place])
    graph = explanation_network(explanation)
    shown = float(graph.nodes["item"]["note"].removeprefix("score "))
    assert shown == pytest.approx(explanation.score, rel=0.006)
    assert graph.in_degree("item", weight="weight") == pytest.approx(shown)
    assert graph.in_degree("user", weight="weight") == pytest.approx(shown)
    assert graph.in_degree("item") == min(len(explanation.paths), 4)


def test_the_graph_of_a_worked_example(tiny):
    figure = why_graph(explain(make_query(tiny, "ann"), 3))
    labels = [annotation.text for annotation in figure.layout.annotations]
    assert {"+5.75", "+2.50", "2.000", "× 4.00 = <b>8.00</b>", "× 0.50 = <b>0.25</b>"} <= set(labels)
    assert {("cluster", 0), ("cluster", 1), ("item", "a")} <= set(map(tuple, figure.data[-1].customdata))
