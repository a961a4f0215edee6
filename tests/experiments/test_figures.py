import numpy as np
import pandas as pd

from ecf_app.figures.comparisons import bars_beside_chance, fidelity_curves, interval_dots, trade_off
from ecf_app.figures.sweeps import heat_map, setting_lines

MODELS = pd.DataFrame(
    {
        "model": ["ECF <b>", "MF"],
        "ndcg@20": [0.3, 0.2],
        "paths": [20, np.nan],
        "mep": [0.9, 0.8],
        "mep_chance": [0.1, 0.2],
        "fidelity_reasons@10": [0.5, np.nan],
        "fidelity_reasons@20": [0.7, np.nan],
    }
)
SWEEP = pd.DataFrame({"top_m": [10, 3, 10, 3], "top_n": [1, 1, 2, 2], "ndcg@20": [0.4, 0.1, np.nan, 0.2]})
AXES = {"top_m": "m", "top_n": "n"}


def test_each_dot_carries_its_own_margin():
    row = {"model": "MF", "value": 0.3, "margin": 0.02, "difference": -0.1, "difference_margin": 0.01}
    figure = interval_dots(pd.DataFrame([row]), "NDCG@20", "EASE")
    assert [(trace.x[0], trace.error_x.array[0]) for trace in figure.data] == [(0.3, 0.02), (-0.1, 0.01)]


def test_bars_stand_beside_their_chance_level_under_escaped_names():
    figure = bars_beside_chance(MODELS, "model", "mep")
    assert (figure.data[0].x, figure.data[-1].x) == ((0.9, 0.8), (0.1, 0.2))
    assert figure.layout.yaxis.ticktext == ("ECF &lt;b&gt;", "MF")


def test_a_model_without_the_figure_is_not_drawn():
    assert [(trace.x, trace.y) for trace in trade_off(MODELS, "paths", "Paths").data] == [((20,), (0.3,))]
    assert [(trace.x, trace.y) for trace in fidelity_curves(MODELS, "reasons").data] == [
        ((10, 20), (0.5, 0.7))
    ]


def test_a_sweep_is_drawn_in_order_with_a_gap_for_what_was_not_run():
    [cells] = heat_map(SWEEP, AXES, "ndcg@20").data
    assert (cells.x, cells.y) == (("3", "10"), ("1", "2"))
    assert list(map(list, cells.text)) == [["0.100", "0.400"], ["0.200", ""]]
    first, _ = setting_lines(SWEEP, AXES, "ndcg@20", "NDCG@20").data
    assert (first.name, first.x, first.y) == ("1", (3, 10), (0.1, 0.4))


def test_an_automatic_value_takes_its_place_among_the_numbers():
    table = pd.DataFrame({"top_m": [16, 8, 12], "automatic": ["", "", "top_m"], "ndcg@20": [0.3, 0.1, 0.2]})
    figure = setting_lines(table, {"top_m": "m"}, "ndcg@20", "NDCG@20")
    assert (figure.data[0].x, figure.data[0].y) == ((8, 12, 16), (0.1, 0.2, 0.3))
    assert figure.layout.xaxis.ticktext == ("8", "12 (auto)", "16")
