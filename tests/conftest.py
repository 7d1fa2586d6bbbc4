import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ["RISKBENCH_OFFLINE"] = "1"
os.environ.pop("RISKBENCH_MIRROR", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real datasets."""
    folder = os.environ.get("RISKBENCH_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs the real datasets: set RISKBENCH_DATA to their folder")
    return Path(folder).resolve()
