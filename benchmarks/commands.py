"""Time `riskbench fit` and `riskbench predict` as whole processes, beside LIBLINEAR's `train` and `predict`.

Both sides fit logistic regression with the same C, and no intercept or scaling. LIBLINEAR stops at its own
default tolerance, and riskbench at a certified gap of 1e-4. Debian has LIBLINEAR in liblinear-tools.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from sklearn.datasets import dump_svmlight_file

from benchmarks.common import datasets, heading, row, seconds

RISKBENCH = [sys.executable, "-m", "riskbench"]
ROWS = 50_000
DATASETS = ("covertype_100k", "mnist_8")
SAME_PROBLEM = ["problem=logistic", "standardize=false", "intercept=false", "tol=1e-4"]
SMALL_FILE_SECONDS = 1.0


def children_seconds() -> float:
    """The CPU time of the processes that have ended."""
    return os.times().children_user + os.times().children_system


def process(*words: str | Path) -> Callable[[], object]:
    return partial(subprocess.run, words, check=True, capture_output=True)


def compare(case: str, ours: Callable[[], object], theirs: Callable[[], object]) -> None:
    our_time, their_time = seconds(ours, theirs, repeats=3, clock=children_seconds)
    row(case, our_time, their_time, their_time / our_time)


def small_files(folder: Path) -> None:
    rng, model, output = np.random.default_rng(0), folder / "model", folder / "output"
    rows = [(rng.choice(["own", "rent"]), rng.normal(), rng.integers(2)) for _ in range(200)]
    texts = {
        "table": "home,income,label\n" + "".join(f"{home},{x},{y}\n" for home, x, y in rows),
        "LIBSVM file": "".join(f"{y} 1:{x}\n" for _, x, y in rows),
    }
    for name, text in texts.items():
        (data := folder / "small").write_text(text)
        process(*RISKBENCH, "fit", "--data", data, "--model", model, "C=1")()
        predict = process(*RISKBENCH, "predict", "--model", model, "--data", data, "--output", output)
        (spent,) = seconds(predict, repeats=3, clock=children_seconds)
        row(
            f"predict, {name} of 200 rows, against a second",
            spent,
            SMALL_FILE_SECONDS,
            SMALL_FILE_SECONDS / spent,
        )


def large_files(folder: Path, names: list[str]) -> None:
    train, predict = (shutil.which(f"liblinear-{name}") for name in ("train", "predict"))
    if not (train and predict):
        print("LIBLINEAR is left out: liblinear-train and liblinear-predict are not on the PATH")
        return
    data, model, their_model, output = (folder / name for name in ("data", "model", "theirs", "output"))
    for name, dataset in datasets(names):
        dump_svmlight_file(dataset.X[:ROWS], dataset.y[:ROWS], str(data), zero_based=False)
        case = f"{name}, {len(dataset.y[:ROWS]):,} rows, {data.stat().st_size / 1e6:.0f} MB"
        compare(
            f"fit, {case}",
            process(*RISKBENCH, "fit", "--data", data, "--model", model, "C=1", *SAME_PROBLEM),
            process(train, "-s", "0", "-c", "1", data, their_model),
        )
        compare(
            f"predict, {case}",
            process(*RISKBENCH, "predict", "--model", model, "--data", data, "--output", output),
            process(predict, data, their_model, output),
        )


def main() -> None:
    heading("CPU seconds", "riskbench", "rival", "rival ÷ riskbench")
    with tempfile.TemporaryDirectory() as folder:
        small_files(Path(folder))
        large_files(Path(folder), sys.argv[1:] or list(DATASETS))


if __name__ == "__main__":
    main()
