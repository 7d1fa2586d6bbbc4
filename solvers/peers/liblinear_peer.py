"""LIBLINEAR (Fan, Chang, Hsieh, Wang and Lin, 2008), through its own Python package."""

import ctypes
import os
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from liblinear import liblinear as api
from scipy.sparse import csr_matrix

from solvers.driver.method import Run
from solvers.linalg.data import Array
from solvers.peers.objectives import not_the_median, pair, penalty_weight, solves, svr_terms
from solvers.peers.reruns import Attempt, Call, Effort, Fit, rerun
from solvers.problems.base import Problem

#: The option -s for each problem. Where there are two forms, `dual` chooses.
PRIMAL = {
    "logistic with l2": 0,
    "logistic with l1": 6,
    "squared_hinge with l2": 2,
    "squared_hinge with l1": 5,
    "least_squares with l2": 11,
}
DUAL = {
    "hinge with l2": 3,
    "multiclass_hinge with l2": 4,
    "logistic with l2": 7,
    "squared_hinge with l2": 1,
    "least_squares with l2": 12,
    "epsilon_insensitive with l2": 13,
    "quantile with l2": 13,
}
#: These solvers' tolerance is absolute, and the others' is a share of the first gradient.
ABSOLUTE = (1, 3, 4, 7)


def _methods(dual: bool) -> dict[str, int]:
    return DUAL if dual else DUAL | PRIMAL


def _check(problem: Any, settings: Mapping[str, Any]) -> str | None:
    """Only its primal solvers can leave the intercept unpenalised, which is the option -R."""
    dual = settings.get("dual", False)
    fits = solves(*_methods(dual), intercept=() if dual else PRIMAL)
    return fits(problem, settings) or not_the_median(problem)


@rerun(_check)
def liblinear(problem: Problem, run: Run, *, dual: bool = False) -> Call:
    """Each point's time is that of converting the matrix once, and of one call of `train`."""
    method = _methods(dual)[str(pair(problem))]
    loosest = Effort(None, 16.0 if method in ABSOLUTE else 1.0)
    return Call(partial(_prepare, problem, method, run.seed), loosest)


def _prepare(problem: Any, method: int, seed: int) -> Fit:
    examples = api.problem(problem.data.y.astype(np.float64), csr_matrix(problem.data.X))
    intercept = getattr(problem, "intercept", False)
    examples.set_bias(1 if intercept else -1)
    options = "-q -B 1 -R" if intercept else "-q"
    C, epsilon = svr_terms(problem) if problem.task == "regression" else (penalty_weight(problem), 0.0)
    messages: list[bytes] = []
    listener = api.PRINT_STRING_FUN(messages.append)

    def fit(effort: Effort) -> Attempt:
        settings = api.parameter(f"-s {method} -c {C} -p {epsilon} -e {effort.tolerance} {options}")
        messages.clear()
        if os.name == "posix":
            ctypes.CDLL(None).srand(seed % 2**31 + 1)  # It shuffles with the C library's generator.
        api.liblinear.set_print_string_function(listener)
        try:
            model = api.toPyModel(api.liblinear.train(examples, settings))
        finally:
            api.liblinear.set_print_string_function(api.ctypes_print_null)
        # A dual solver of a smooth loss that reaches its limit hands over to the primal one.
        capped = any(b"reaching max" in line and b"Switching" not in line for line in messages)
        w = _weights(problem, model, problem.X.d + intercept)
        return Attempt(w[:-1], capped, w[-1]) if intercept else Attempt(w, capped)

    return fit


def _weights(problem: Problem, model: ctypes.Structure, width: int) -> Array:
    """LIBLINEAR orders the classes as it meets them, and a binary w scores its first."""
    if problem.task != "multiclass":
        sign = model.get_labels()[0] if problem.task == "binary" else 1
        return np.ctypeslib.as_array(model.w, (width,)) * sign
    labels = model.get_labels()
    weights = np.zeros((problem.X.d, problem.size // problem.X.d))
    weights[:, labels] = np.ctypeslib.as_array(model.w, (problem.X.d, len(labels)))
    return weights.ravel()
