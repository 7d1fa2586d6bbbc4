"""The cases of cross-validation, and how each rival is run on them."""

import importlib
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import ElasticNetCV, LogisticRegressionCV, enet_path
from sklearn.model_selection import KFold

import riskbench
from benchmarks.speed import objectives
from benchmarks.speed.certified import Path, Rival
from benchmarks.speed.datasets import examples
from solvers.api.binding import Refused
from solvers.driver.method import Run
from solvers.peers.objectives import by_columns, by_rows
from solvers.peers.reruns import Attempt, Call, Effort, Fit


@dataclass(frozen=True)
class CrossValidation(Path):
    """Five folds of a path, their held-out losses, and a fit to all rows. Under l2, C goes from 1e-4 to 1.

    Not every rival shows its folds' weights, so a setting is judged by the path that it gives on all rows.
    """

    def __str__(self) -> str:
        return f"{self.loss} l2 up to C=1" if self.regularizer == "l2" else super().__str__()

    @cached_property
    def lams(self) -> np.ndarray:
        if self.regularizer == "l2":
            return np.geomspace(1e4, 1, 100) / len(examples(self.data)[1])
        return Path(self.data, self.loss, self.regularizer, self.size).lams

    @cached_property
    def splits(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return list(KFold(5, shuffle=True, random_state=0).split(examples(self.data)[1]))

    def ours(self, **limits: Any) -> Callable[[], list[Any]]:
        kind = riskbench.LinearRegressorCV if self.loss == "least_squares" else riskbench.LinearClassifierCV
        estimator = kind(problem=self.loss, lams=self.lams, cv=self.splits, **self.options(True), **limits)

        def call() -> list[Any]:
            with warnings.catch_warnings():
                warnings.simplefilter("error", ConvergenceWarning)  # Every fold must be certified too.
                return estimator.fit(*examples(self.data)).path_

        return call

    def objectives(self, answer: Attempt) -> np.ndarray:
        """scikit-learn's answers hold only their setting, and the path is then found off the clock."""
        return super().objectives(answer.w() if callable(answer.w) else answer)

    def rivals(self) -> dict[str, dict[str, Rival]]:
        rivals = {name: partial(self._folds_of, name) for name in ("glmnet", "adelie")}
        if self.loss == "least_squares":
            rivals["LassoCV" if self.regularizer == "l1" else "ElasticNetCV"] = self._elastic_net_cv
        else:
            solvers = ("lbfgs", "newton-cholesky") if self.regularizer == "l2" else ("liblinear", "saga")
            rivals |= {f"LogisticRegressionCV, {name}": partial(self._logistic_cv, name) for name in solvers}
        return {"cross_validation": rivals}

    def _folds_of(self, name: str) -> Call:
        """The peer's bare path on each fold, whose rows are copied off the clock. One product scores it."""
        whole, (X, y) = self._path(name), examples(self.data)
        path = importlib.import_module(f"solvers.peers.{name}_peer").path

        def prepare() -> Fit:
            problems = [self._problem(X[train], y[train], True) for train, _ in self.splits]
            fits = [path(problem, Run(problem.start()), self.lams).prepare() for problem in problems]
            held_out, fit_whole = [(X[test], y[test]) for _, test in self.splits], whole.prepare()

            def fit(effort: Effort) -> Attempt:
                for fit_fold, rows in zip(fits, held_out, strict=True):
                    if (attempt := fit_fold(effort)).capped:
                        return attempt
                    _held_out_losses(self.loss, attempt, *rows)
                return fit_whole(effort)

            return fit

        return Call(prepare, whole.least)

    def _elastic_net_cv(self) -> Call:
        """`LassoCV` is this class with an `l1_ratio` of 1."""

        def prepare() -> Fit:
            X, y = by_columns(examples(self.data)[0]), examples(self.data)[1]

            def fit(effort: Effort) -> Attempt:
                settings = _elastic_net_settings(self, effort.tolerance)
                ElasticNetCV(cv=self.splits, **settings).fit(X, y)
                return Attempt(partial(_elastic_net_path, self, effort.tolerance))

            return fit

        return Call(prepare, Effort(None, 0.1))

    def _logistic_cv(self, solver: str) -> Call:
        if solver == "liblinear" and (self.loss, self.regularizer) != ("logistic", "l1"):
            raise Refused("it has neither softmax nor the elastic net")

        def fit(effort: Effort) -> Attempt:
            _logistic_cv(self, solver, effort.tolerance, self.splits)
            return Attempt(partial(_logistic_path, self, solver, effort.tolerance))

        return Call(lambda: fit, Effort(None, 0.1))


def _held_out_losses(loss: str, path: Attempt, X: Any, y: np.ndarray) -> np.ndarray:
    b = np.reshape(path.b, (path.w.shape[0], -1))
    if loss == "softmax":
        w = path.w.reshape(len(b), X.shape[1], -1).swapaxes(0, 1).reshape(X.shape[1], -1)
        scores = (X @ w).reshape(len(y), *b.shape) + b
        return (np.log(np.exp(scores).sum(axis=2)) - scores[np.arange(len(y)), :, y]).mean(axis=0)
    scores = X @ (path.w.toarray() if sparse.issparse(path.w) else path.w).T + b.T
    losses = np.log1p(np.exp(scores * -y[:, None])) if loss == "logistic" else (scores - y[:, None]) ** 2
    return losses.mean(axis=0)


def _elastic_net_settings(case: CrossValidation, tolerance: float) -> dict[str, Any]:
    ratio = objectives.L1_RATIOS[case.regularizer]
    return {"alphas": case.lams, "l1_ratio": ratio, "tol": tolerance, "max_iter": 100_000}


def _elastic_net_path(case: CrossValidation, tolerance: float) -> Attempt:
    """As `ElasticNetCV` finds it in a fold: on centred columns, or with the offsets of sparse ones."""
    X, y = examples(case.data)
    means, settings = np.ravel(X.mean(axis=0)), _elastic_net_settings(case, tolerance)
    if sparse.issparse(X):
        settings |= {"X_offset": means, "X_scale": np.ones(len(means))}
    w = enet_path(by_columns(X if sparse.issparse(X) else X - means), y - y.mean(), **settings)[1].T
    return Attempt(w, b=y.mean() - w @ means)


def _logistic_cv(
    case: CrossValidation, solver: str, tolerance: float, splits: Any, refit: bool = True
) -> Any:
    X, y = examples(case.data)
    settings = {"solver": solver, "tol": tolerance, "max_iter": 100_000, "scoring": "neg_log_loss"}
    settings |= {"l1_ratios": [objectives.L1_RATIOS[case.regularizer]], "use_legacy_attributes": False}
    settings |= {"intercept_scaling": 10, "random_state": 0, "refit": refit}
    Cs = 1 / (case.lams * len(splits[0][0]))
    return LogisticRegressionCV(Cs=Cs, cv=splits, **settings).fit(by_rows(X), y)


def _logistic_path(case: CrossValidation, solver: str, tolerance: float) -> Attempt:
    every = np.arange(len(examples(case.data)[1]))
    found = _logistic_cv(case, solver, tolerance, [(every, every)], refit=False).coefs_paths_[0, 0]
    return Attempt(found[:, :, :-1].swapaxes(1, 2), b=found[:, :, -1])
