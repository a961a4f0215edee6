from dataclasses import replace

import pytest
from hypothesis import settings

import ecf_core as ecf
from tests.made_up import QUICK, planted_tables, tiny_model

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def artifacts(tmp_path, monkeypatch):
    """No test sees the real runs."""
    monkeypatch.setenv("ECF_ARTIFACTS", str(tmp_path / "artifacts"))
    return tmp_path / "artifacts"


@pytest.fixture(scope="session")
def planted():
    return ecf.read_dataset(*planted_tables(), name="records")


@pytest.fixture(scope="session")
def run(planted):
    """Shared by all tests, so never saved or changed: use `saved` for that."""
    return ecf.train(planted, QUICK)


@pytest.fixture
def saved(run, artifacts):
    replace(run, model=replace(run.model)).save(artifacts / "records")
    return ecf.load(artifacts / "records")


@pytest.fixture(scope="session")
def tiny():
    return tiny_model()
