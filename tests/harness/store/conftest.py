import pytest

from harness.running.job import execute


@pytest.fixture(autouse=True)
def cells_in_this_process(monkeypatch, tmp_path_factory):
    """These tests are about what is stored, so they do without the second that a worker takes to start."""
    scratch = tmp_path_factory.mktemp("worker")

    class Here:
        def __init__(self, stop): ...

        def run(self, job):
            return execute(job, str(scratch / "journal"), str(scratch / "deadline"))

        def close(self): ...

    monkeypatch.setattr("harness.running.command.Worker", Here)
