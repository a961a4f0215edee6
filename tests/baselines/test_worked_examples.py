import sys

import numpy as np
import pytest
import torch
from scipy.sparse import csr_array

from ecf_core.baselines import als, ease, item_knn
from ecf_core.baselines.discriminator import fit_discriminator
from ecf_core.baselines.efm import attention
from ecf_core.baselines.interface import Baseline, Hyperparameter, TrainingData, Unavailable
from ecf_core.baselines.tuning import coordinate_search

LIKES = np.array([[1, 1, 0, 0], [1, 1, 1, 0], [1, 0, 0, 0], [1, 0, 1, 1]], np.float32)
TRAINING = TrainingData(csr_array(LIKES), csr_array((4, 4)), csr_array((4, 1)))


def test_ease_is_a_ridge_regression_of_each_item_on_the_others():
    scores = ease.fit(TRAINING, penalty=2).scores(np.arange(4))
    for item in range(4):
        others = np.delete(LIKES, item, axis=1)
        weights = np.linalg.solve(others.T @ others + 2 * np.eye(3), others.T @ LIKES[:, item])
        np.testing.assert_allclose(scores[:, item], others @ weights, atol=1e-6)


def test_item_knn_keeps_the_nearest_and_shrinks_their_cosines():
    # User 2 likes only item 0, the nearest to item 1 (2 shared fans of 4 and 2) but not to item 3.
    scores = item_knn.fit(TRAINING, neighbours=1, shrinkage=1).scores(np.array([2]))
    np.testing.assert_allclose(scores[0, [1, 3]], [2 / (8**0.5 + 1), 0], rtol=1e-6)


def test_efm_attention_is_0_for_an_unmet_tag_and_otherwise_between_1_and_5():
    assert attention(torch.tensor([0, np.log(3), 50])).tolist() == pytest.approx([0, 3, 5])


def test_als_names_the_extra_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "implicit.cpu.als", None)
    with pytest.raises(Unavailable, match="pip install implicit"):
        als.fit(TRAINING, 1, 1, 2)


@pytest.mark.parametrize(("peak", "tried"), [(5, [3, 4, 5]), (2, [3, 4, 2, 1]), (3, [3, 4, 2])])
def test_tuning_walks_each_hyperparameter_to_its_peak(peak, tried):
    trials = []

    def quality(values):
        trials.append(values)
        return values["b"] - abs(values["a"] - peak)

    hyperparameters = {"a": Hyperparameter((1, 2, 3, 4, 5), 3), "b": Hyperparameter((0, 1), 0)}
    assert coordinate_search(Baseline(ease.fit, hyperparameters), quality) == {"a": peak, "b": 1}
    assert [trial["a"] for trial in trials[:-1]] == tried


def test_the_discriminator_guesses_the_items_that_have_a_tag():
    guess = fit_discriminator(csr_array(np.eye(3, dtype=np.float32).repeat(4, axis=0)))
    best = np.sort(np.argsort(-guess(np.eye(3, dtype=bool)))[:, :4])
    assert best.ravel().tolist() == list(range(12))
