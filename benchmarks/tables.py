"""Held-out scores of `riskbench fit` and `riskbench predict` on five real tables, beside scikit-learn's.

Each table is NAME.csv or NAME.csv.xz in the data folder, with its label in the column `target`.
"""

import argparse
import contextlib
import io
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import Lasso, LogisticRegression, PoissonRegressor, Ridge
from sklearn.model_selection import GridSearchCV, KFold, RepeatedKFold, StratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.common import heading, row
from harness.cli.main import main as riskbench
from harness.data.sources import DataFolder

#: Each quarter of a table is held out in turn. With this few rows, that is done for three shuffles.
FEW_ROWS = 500
#: scikit-learn chooses from these models and strengths by the measure that is then reported.
LOGISTIC = [
    {"model": [LogisticRegression(max_iter=1000)], "model__C": np.logspace(-4, 2, 7)},
    {
        "model": [LogisticRegression(l1_ratio=1, solver="liblinear", random_state=0)],
        "model__C": np.logspace(-2, 2, 9),
    },
]
POISSON = [{"model": [PoissonRegressor(solver="newton-cholesky")], "model__alpha": np.logspace(-3, 1, 9)}]


def least_squares(scale: float) -> list[dict[str, Any]]:
    return [
        {"model": [Ridge()], "model__alpha": np.logspace(-2, 3, 11)},
        {"model": [Lasso(precompute=True)], "model__alpha": scale * np.logspace(-4, -1, 7)},
    ]


TABLES = {
    "credit_data": ("neg_log_loss", LOGISTIC),
    "all_leukemia": ("neg_log_loss", LOGISTIC),
    "ames": ("neg_root_mean_squared_error", least_squares(8e4)),
    "concrete": ("neg_root_mean_squared_error", least_squares(17)),
    "nmes1988": ("neg_mean_poisson_deviance", POISSON),
}


def ours(train: pd.DataFrame, test: pd.DataFrame, scoring: str) -> float:
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        data, new, model, output = (f"{folder}/{name}" for name in ("train", "test", "model", "output"))
        train.to_csv(data, index=False)
        test.drop(columns="target").to_csv(new, index=False)
        flags = ["--probability"] * (scoring == "neg_log_loss")
        assert riskbench(["fit", "--data", data, "--model", model]) == 0
        assert riskbench(["predict", "--model", model, "--data", new, "--output", output, *flags]) == 0
        predicted = pd.read_csv(output).filter(like="probability" if flags else "prediction")
    return float(getattr(metrics, scoring.removeprefix("neg_"))(test.target, predicted.squeeze()))


def theirs(train: pd.DataFrame, test: pd.DataFrame, scoring: str, grid: list[dict[str, Any]]) -> float:
    numbers = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (numbers, make_column_selector(dtype_include="number")),
        (categories, make_column_selector(dtype_exclude="number")),
    )
    X, new = train.drop(columns="target"), test.drop(columns="target")
    if X.shape == X.select_dtypes("number").dropna().shape:  # This only saves time on many columns.
        columns, X, new = StandardScaler(), X.to_numpy(), new.to_numpy()
    folds = (StratifiedKFold if scoring == "neg_log_loss" else KFold)(5, shuffle=True, random_state=0)
    search = GridSearchCV(
        Pipeline([("columns", columns), ("model", Ridge())]), grid, scoring=scoring, cv=folds
    )
    return -float(search.fit(X, train.target).score(new, test.target))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.tables", description=__doc__)
    parser.add_argument("names", nargs="*", default=list(TABLES), help=", ".join(TABLES))
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    heading("table", "measure", "riskbench", "scikit-learn", "worst ratio on a split")
    for name in arguments.names:
        if not (file := next(Path(DataFolder.default().data_dir).glob(f"{name}.csv*"), None)):
            print(f"{name} is left out: it is not in the data folder")
            continue
        frame, (scoring, grid) = pd.read_csv(file, keep_default_na=False, na_values=[""]), TABLES[name]
        splits = RepeatedKFold(n_splits=4, n_repeats=1 if len(frame) > FEW_ROWS else 3, random_state=0).split(
            frame
        )
        pairs = [(frame.iloc[train], frame.iloc[test]) for train, test in splits]
        scores = np.array([(ours(*pair, scoring), theirs(*pair, scoring, grid)) for pair in pairs])
        means = (f"{mean:.5g}" for mean in scores.mean(axis=0))
        measure = scoring.removeprefix("neg_").replace("_", " ")
        row(name, measure, *means, f"{(scores[:, 0] / scores[:, 1]).max():.3f}")


if __name__ == "__main__":
    main()
