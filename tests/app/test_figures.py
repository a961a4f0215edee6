import math
import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecf_core.figures.why_graph import explanation_network, why_graph
from ecf_core.model.explain import explain
from ecf_core.model.query import make_query


def numbers(label):
    return [float(number) for number in re.findall(r"-?\d+(?:\.\d+)?", label)]


@given(st.integers(0, 239), st.integers(0, 9), st.sampled_from([1, 2.5]))
def test_each_number_in_the_graph_is_its_own_part_of_the_score(run, user, place, boost):
    user = f"u{user}"
    pick = run.recommend(user).iloc[place]
    explanation = run.explain(user, pick["item"], steering={"boost_items": {pick["item"]: boost}})
    graph = explanation_network(explanation)
    [score] = numbers(graph.nodes["item"]["note"])
    last_digit = 10.0 ** -len(explanation.printed(3).score.partition(".")[2])
    assert score == pytest.approx(pick["score"] * boost, rel=0.006)

    weights = run.profile(user).clusters.set_index("cluster")["weight"]
    item_weights = run.forest.item_weights[[run.data.item_number(pick["item"])]].toarray()[0]
    paths = (weights * item_weights[weights.index] * boost).sort_values(ascending=False)
    assert explanation.paths["contribution"].tolist() == pytest.approx(paths[paths > 0].tolist())
    likes = explanation.score_by_history_item()["part"]
    for hub, parts in (("item", paths[paths > 0]), ("user", likes)):
        shown = [weight for _, _, weight in graph.in_edges(hub, data="weight")]
        true = [*parts.iloc[:3], parts.iloc[3:].sum()][: len(shown)]
        assert shown == pytest.approx(true, abs=2 * last_digit)
        assert sum(shown) == pytest.approx(score)
    for path in graph.predecessors("item"):
        *factors, product = numbers(graph.nodes[path]["note"])
        assert not factors or math.prod(factors) == pytest.approx(product, abs=0.5001 * last_digit)


@pytest.mark.parametrize("narrow", [False, True])
def test_the_graph_of_a_worked_example(tiny, narrow):
    figure = why_graph(explain(make_query(tiny, "ann"), 3), narrow)
    text = " ".join(annotation.text for annotation in figure.layout.annotations)
    for shown in ("+5.75", "+2.50", "2 × 4 = <b>8.00</b>", "0.5 × 0.5 = <b>0.25</b>", "score 8.25"):
        assert shown in text
    for clickable in figure.data[-2:]:
        assert {("cluster", 0), ("cluster", 1), ("item", "a")} <= set(map(tuple, clickable.customdata))


def test_the_graph_shows_trend_recency_and_a_repeat(tiny):
    rising = replace(tiny.forest, trend=np.array([1.5, 1, 1, 1, 1], np.float32))
    rising = replace(rising, voting=replace(rising.voting, decay=(1.0, 1.0)))
    query = make_query(replace(tiny, forest=rising), "ann", ["c"], {"repeats": True})
    graph = explanation_network(explain(query, 0))
    labels = {node["label"]: node["note"] for node in graph.nodes.values() if node["layer"] != "item"}
    assert "× 2 × trend 1.5" in labels[tiny.names[0]] and "trend" not in labels["Had it before"]
    assert labels["C"].endswith("latest") and labels["A"].endswith("1 like ago")
