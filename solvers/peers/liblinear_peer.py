"""LIBLINEAR (Fan, Chang, Hsieh, Wang and Lin, 2008), through its own Python package."""

import ctypes
import os
from collections.abc import Iterator

import numpy as np
from liblinear import liblinear as api
from scipy.sparse import csr_matrix

from solvers.data import Array
from solvers.method import Run, Step, needs
from solvers.peers.reruns import Attempt, pair, penalty_weight, solves, tightening
from solvers.problems.base import Problem
from solvers.problems.labels import MulticlassHinge

#: The option -s for each problem, and a tolerance so loose that the solver stops at once.
METHODS: dict[str, tuple[int, float]] = {
    "hinge with l2": (3, 16.0),
    "multiclass_hinge with l2": (4, 16.0),
    "logistic with l2": (0, 1.0),
    "logistic with l1": (6, 1.0),
}


@needs(check=solves(*METHODS))
def liblinear(problem: Problem, run: Run) -> Iterator[Step]:
    """Each point's time is that of converting the matrix once, and of one call of `train`."""
    examples = api.problem(problem.y.astype(np.float64), csr_matrix(problem.data.X))
    yield Step(0, np.zeros(problem.size))
    method, loosest = METHODS[str(pair(problem))]
    messages: list[bytes] = []
    listener = api.PRINT_STRING_FUN(messages.append)

    def fit(tolerance: float) -> Attempt:
        settings = api.parameter(f"-s {method} -c {penalty_weight(problem)} -e {tolerance} -q")
        messages.clear()
        if os.name == "posix":
            ctypes.CDLL(None).srand(run.seed % 2**31 + 1)  # It shuffles with the C library's generator.
        api.liblinear.set_print_string_function(listener)
        try:
            model = api.toPyModel(api.liblinear.train(examples, settings))
        finally:
            api.liblinear.set_print_string_function(api.ctypes_print_null)
        return Attempt(_weights(problem, model), any(b"reaching max" in line for line in messages))

    yield from tightening(fit, loosest, run)


def _weights(problem: Problem, model: ctypes.Structure) -> Array:
    """LIBLINEAR orders the classes as it meets them, and a binary w scores its first."""
    labels = model.get_labels()
    if not isinstance(problem, MulticlassHinge):
        return np.ctypeslib.as_array(model.w, (problem.X.d,)) * labels[0]
    weights = np.zeros((problem.X.d, problem.n_classes))
    weights[:, labels] = np.ctypeslib.as_array(model.w, (problem.X.d, len(labels)))
    return weights.ravel()
