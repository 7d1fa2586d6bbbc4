"""scikit-learn's `LinearSVC` and `LogisticRegression`. Each point's time is that of one `fit`."""

import math
import re
import time
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, Literal

import numpy as np
from sklearn import __version__
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from solvers.data import Array
from solvers.method import Run, Step, needs
from solvers.peers.reruns import Attempt, goes_by_time, pair, penalty_weight, rung, solves, tightening
from solvers.problems.base import Problem
from solvers.problems.labels import MulticlassHinge

VERSION = tuple(int(part) for part in re.findall(r"\d+", __version__)[:2])


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    if (
        pair(problem) == "logistic with l2"
        and settings.get("logistic_solver") == "liblinear"
        and VERSION >= (1, 12)
    ):
        return "scikit-learn has had no logistic_solver=liblinear since 1.12: use solver=liblinear"
    return solves("hinge with l2", "multiclass_hinge with l2", "logistic with l2", "logistic with l1")(
        problem, settings
    )


@needs(check=_check)
def sklearn(
    problem: Problem,
    run: Run,
    *,
    logistic_solver: Literal["lbfgs", "newton-cg", "newton-cholesky", "liblinear"] = "lbfgs",
) -> Iterator[Step]:
    """The Crammer-Singer solver ignores `max_iter` and the L1 one takes few, so their tolerance tightens."""
    yield Step(0, np.zeros(problem.size))
    shared = {"C": penalty_weight(problem), "fit_intercept": False, "random_state": run.seed % 2**32}
    if pair(problem) == "hinge with l2":
        yield from lengthening(problem, LinearSVC(loss="hinge", dual=True, tol=1.0, **shared), run)
    elif pair(problem) == "logistic with l2":
        yield from lengthening(problem, _logistic(solver=logistic_solver, tol=1e-12, **shared), run)
    elif pair(problem) == "logistic with l1":
        penalty = {"l1_ratio": 1.0} if VERSION >= (1, 8) else {"penalty": "l1"}
        estimator = _logistic(solver=_l1_method(problem), max_iter=10**5, **penalty, **shared)
        yield from tightening(lambda tol: Attempt(_fit(problem, estimator, tol=tol)), 1.0, run)
    else:
        estimator = LinearSVC(multi_class="crammer_singer", max_iter=10**5, **shared)
        yield from tightening(lambda tol: Attempt(_fit(problem, estimator, tol=tol)), 16.0, run)


def _l1_method(problem: Problem) -> str:
    """Version 1.10 adds two Newton methods, and says that 1.12 will drop its copy of LIBLINEAR.

    Its own choice would build the Hessian of any tall data, however wide, and otherwise take `newton-cd`,
    which on sparse text is several times slower than LIBLINEAR.
    """
    if VERSION >= (1, 10) and problem.size <= min(problem.n, 1000):
        return "newton-cd-gram"
    return "newton-cd" if VERSION >= (1, 12) else "liblinear"


def _logistic(*, C: Any, **settings: Any) -> LogisticRegression:
    return LogisticRegression(**({"alpha": 1 / C} if VERSION >= (1, 10) else {"C": C}), **settings)


def lengthening(problem: Problem, estimator: Any, run: Run) -> Iterator[Step]:
    """Reruns with a growing `max_iter`. The tolerance is lowered only once it has been met.

    Shrunk rows return only when the tolerance is met, so a tight one from the start would hold the SVM back.
    """
    limit, tolerance = 1, estimator.tol
    while tolerance >= 1e-12:
        began = time.perf_counter()
        w = _fit(problem, estimator, max_iter=limit, tol=tolerance)
        seconds = time.perf_counter() - began
        growth, to_budget = rung(run, seconds), max(1.1 * (run.max_seconds or math.inf) / seconds, 1.1)
        growth = to_budget if goes_by_time(run) and to_budget < 1.25 * growth else growth
        yield Step(limit, w, counters={"peer_tolerance": tolerance}, rerun=True)
        if np.max(estimator.n_iter_) < limit:
            tolerance /= growth**2
        limit = min(math.ceil(limit * growth), 2**30)
    run.notes.append("it met its least tolerance")


def _fit(problem: Problem, estimator: Any, **settings: float) -> Array:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The solver 'liblinear' was deprecated", FutureWarning)
        coefficients = estimator.set_params(**settings).fit(problem.data.X, problem.y).coef_
    if not isinstance(problem, MulticlassHinge):
        return coefficients.ravel()
    weights = np.zeros((problem.X.d, problem.n_classes))
    # Of two classes, only the difference of their weights is kept.
    weights[:, estimator.classes_] = coefficients.T * ([-0.5, 0.5] if len(coefficients) == 1 else 1.0)
    return weights.ravel()
