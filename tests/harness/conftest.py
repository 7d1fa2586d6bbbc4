import pytest

from tests.harness.support import write_plugins


@pytest.fixture
def plugins(tmp_path):
    return write_plugins(tmp_path / "plugins")


@pytest.fixture
def results(tmp_path):
    return tmp_path / "results"
