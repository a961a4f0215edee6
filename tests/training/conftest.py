import pytest

import ecf_core as ecf
from tests.made_up import dated_likes, planted_tables


@pytest.fixture(scope="session")
def dated():
    return ecf.read_dataset(dated_likes(), planted_tables()[1])
