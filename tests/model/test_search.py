import numpy as np
import pytest

from ecf_core.model.search import TextIndex

TITLES = [
    "Matrix Reloaded, The (2003)",
    "Matrix, The",
    "Björk",
    "Sci-Fi",
    "R.E.M.",
    "Røyksopp",
    "!!!",
    "千と千尋の神隠し",
    "Children's",
    "Extreme",
    "Remedy",
]


@pytest.mark.parametrize(
    ("query", "places"),
    [
        ("the matrix", [1, 0]),
        ("  BJORK ", [2]),
        ("sci fi", [3]),
        ("scifi", [3]),
        ("rem", [4, 10]),
        ("royksopp", [5]),
        ("!!", [6]),
        ("千尋", [7]),
        ("childrens", [8]),
        ("trem", [9]),
        (".*", []),
        ("matrix bjork", []),
        ("", []),
    ],
)
def test_case_accents_punctuation_and_word_order_are_ignored(query, places):
    assert TextIndex(TITLES).best(query, 10).tolist() == places


def test_preference_only_orders_equal_matches():
    index = TextIndex(["Heat", "Heat Wave", "Red Heat", "Heathers"])
    assert index.best("heat", 3, np.array([0, 1, 2, 9])).tolist() == [0, 2, 1]
    assert TextIndex([]).best("heat", 3).tolist() == []
