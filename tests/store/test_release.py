"""What released versions stored. The fixtures are never made again: every later version must open them."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ecf_core as ecf
from ecf_core.cli import main

RELEASE = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
NAMES = {"given": {0: "Sunday morning"}, "guessed": {3: "Bedtime"}, "paper": {}}


@pytest.fixture(autouse=True)
def released(artifacts):
    shutil.copytree(RELEASE / "artifacts", artifacts)


@pytest.mark.parametrize("name", ["given", "guessed", "retrained", "paper"])
def test_a_released_run_gives_the_same_answers_and_still_does_once_saved_again(artifacts, name):
    expected = pd.read_csv(RELEASE / "expected.csv").query("run == @name")
    ecf.load(artifacts / name).save(artifacts / "again")
    for run in (ecf.load(artifacts / name), ecf.load(artifacts / "again")):
        served = run.recommend_all(k=3)
        assert served["item"].tolist() == expected["item"].tolist()
        np.testing.assert_allclose(served["score"], expected["score"], rtol=1e-5)
        assert run.data.fingerprint == run.manifest.fingerprint
        assert (
            len(run.metrics) and len(run.held_out) and len(run.clusters()) and len(run.audience(tag="jazz"))
        )


def test_released_names_and_suggestions_are_there(artifacts):
    assert {name: ecf.load(artifacts / name).model.given_names for name in NAMES} == NAMES
    assert len(ecf.load(artifacts / "given").ready_suggestions().table)


@pytest.mark.parametrize("name", ["given", "paper"])
def test_a_released_run_retrains_with_its_own_settings(artifacts, name):
    assert main(["train", "--from-run", name, "--name", "new"]) == 0
    old, new = (ecf.load(artifacts / each).settings for each in (name, "new"))
    assert (new.recipe, new.trees, new.clusters, new.epochs) == (old.recipe, 2, 6, 4)
