import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from ecf_core.arrays import best_first, gather_rows, rank_of


@given(st.lists(st.integers(-3, 3), max_size=60), st.integers(0, 70))
def test_ranking_gives_the_k_highest_and_of_equal_keys_the_earlier(keys, k):
    best = best_first(np.array(keys, float), k).tolist()
    assert best == sorted(range(len(keys)), key=lambda place: -keys[place])[:k]
    assert [rank_of(np.array(keys), place) for place in best] == list(range(1, len(best) + 1))


@pytest.mark.parametrize(("width", "k"), [(2048, 1), (3123, 20), (50_001, 3)])
def test_ranking_long_rows_agrees_with_sorting_them(width, k):
    keys = np.random.default_rng(0).integers(width // 8, size=(30, width)).astype(float)
    keys[0, -k:], keys[1, 1:] = np.inf, -np.inf
    expected = np.argsort(-keys, kind="stable")[:, :k].tolist()
    assert best_first(keys, k).tolist() == [best_first(row, k).tolist() for row in keys] == expected


def test_gathered_rows_may_be_empty_or_repeated():
    array = csr_array(np.array([[0, 5, 6], [0, 0, 0], [7, 0, 0]]))
    found = gather_rows(array, np.array([2, 1, 0, 2]))
    assert [part.tolist() for part in found] == [[0, 2, 2, 3], [0, 1, 2, 0], [7, 5, 6, 7]]
