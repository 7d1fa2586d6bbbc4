import csv
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from harness.cli.main import main


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def loans():
    rng, n = np.random.default_rng(0), 90
    income, code = rng.normal(50, 9, n).round(1), rng.choice(["01", "1", "A", "None"], n)
    is_good = (income - 50) / 9 + (code == "01") - (code == "1") + rng.normal(size=n) / 2 > 0
    return pd.DataFrame(
        {
            "id": [f"{n:04}" for n in rng.permutation(n)],
            "income": np.where(rng.random(n) < 0.2, np.nan, income),
            "code": code,
            "age": rng.integers(18, 40, n),
            "target": np.where(is_good, "good", "bad"),
        }
    )


def write(name, content):
    content = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


@pytest.fixture
def command(capsys):
    """Run a command, and return what it printed. It must succeed unless `fails` is a part of its error."""

    def command(*words, fails=None):
        status, printed = main(words), capsys.readouterr()
        assert status == (0 if fails is None else 2), printed.err
        assert fails is None or fails in printed.err
        return printed.out

    return command


@pytest.fixture
def fit(command):
    def fit(content, *words, fails=None):
        write("train", content)
        return command("fit", "--data", "train", "--model", "model", *words, fails=fails)

    return fit


@pytest.fixture
def predict(command):
    """Return the output's cells as text, with what the command printed in `attrs`."""

    def predict(content, *words, fails=None):
        write("new", content)
        said = command("predict", "--model", "model", "--data", "new", "--output", "out", *words, fails=fails)
        if fails is None:
            header, *rows = csv.reader(io.StringIO(Path("out").read_text(encoding="utf-8")))
            frame = pd.DataFrame(rows, columns=header)
            frame.attrs["said"] = said
            return frame

    return predict
