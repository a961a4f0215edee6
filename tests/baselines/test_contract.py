"""What every baseline must do."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
from scipy.sparse import csr_array

import ecf_core as ecf
from ecf_core.baselines import TITLES, baseline
from ecf_core.baselines.interface import TrainingData, Unavailable
from ecf_core.data.split import hold_out
from ecf_core.evaluation.accuracy import popularity_scorer
from tests.made_up import STYLES, planted_tables

DATA = ecf.read_dataset(*planted_tables(users=150))
VALID = hold_out(DATA.likes, 0.2)
TRAINING = TrainingData(DATA.likes - VALID, VALID, DATA.item_tags)
USERS = np.arange(len(DATA.users))
PERSONAL = [name for name in TITLES if name != "popularity"]


def fit(name, data):
    return baseline(name).fit(data, **baseline(name).starting_values)


@cache
def fitted(name):
    return fit(name, TRAINING)


@pytest.mark.parametrize("name", TITLES)
def test_it_scores_every_item_for_any_users_in_a_new_array(name):
    scores = fitted(name).scores(USERS)
    assert scores.shape == DATA.likes.shape
    assert np.isfinite(scores).all()
    fitted(name).scores(USERS)[:] = -np.inf  # as ranking does to seen items
    np.testing.assert_allclose(fitted(name).scores(np.array([7, 2])), scores[[7, 2]], atol=1e-4)
    assert fitted(name).item_vectors is None or len(fitted(name).item_vectors) == len(DATA.items)


@pytest.mark.parametrize("name", PERSONAL)
def test_it_finds_planted_tastes(name):
    assert TRAINING.validation_ndcg(fitted(name).scores) > 2 * TRAINING.validation_ndcg(
        popularity_scorer(TRAINING.likes.sum(axis=0))
    )


@pytest.mark.parametrize("name", TITLES)
def test_a_seed_repeats(name):
    np.testing.assert_allclose(fit(name, TRAINING).scores(USERS), fitted(name).scores(USERS), atol=1e-5)


@pytest.mark.parametrize("name", TITLES)
def test_it_takes_an_idle_user_an_unliked_item_and_an_untagged_one(name):
    likes, valid, tags = (
        csr_array(np.array(rows, np.float32))
        for rows in ([[1, 1, 0], [0, 1, 0], [0, 0, 0]], [[0, 0, 0], [1, 0, 0], [0, 0, 0]], [[1], [0], [1]])
    )
    assert np.isfinite(fit(name, TrainingData(likes, valid, tags)).scores(np.arange(3))).all()


@pytest.mark.parametrize("name", PERSONAL)
def test_it_says_when_it_would_not_fit_in_memory(name, monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=1000))
    with pytest.raises(Unavailable, match="GB of memory"):
        fit(name, TRAINING)


def test_amcf_ranks_as_its_mf_does():
    np.testing.assert_allclose(fitted("amcf").scores(USERS), fitted("mf").scores(USERS), atol=1e-5)


def test_the_members_of_mf_forest_differ_and_so_do_seeds():
    members = np.split(fitted("mf-forest").item_vectors, 9, axis=1)
    assert not np.allclose(members[0], members[1])
    assert not np.allclose(fit("mf", replace(TRAINING, seed=1)).item_vectors, fitted("mf").item_vectors)


@pytest.mark.parametrize("name", ["efm", "amcf"])
def test_the_explainable_ones_name_a_style_that_the_user_likes(name):
    styles = DATA.tags.get_indexer(STYLES)
    favourites = styles[fitted(name).tag_preferences(USERS)[:, styles].argmax(1)]
    assert ((DATA.likes @ DATA.item_tags)[USERS, favourites] > 0).mean() > 0.8  # a third by chance
