import pytest

from harness.running.command import Command


@pytest.fixture
def command(plugins, results, tmp_path):
    def make(*overrides, **options):
        options = {"config_dirs": [plugins], "data_dir": tmp_path, "quiet": True, **options}
        return Command(list(overrides), results, **options)

    return make


@pytest.fixture
def entries(command):
    return lambda *overrides: command(*overrides).plan()[0].entries
