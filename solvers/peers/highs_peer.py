"""SciPy's HiGHS on the dual linear program of a piecewise linear loss with L1 (agm-2010, Eq. 42)."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from solvers.method import Run, Step, needs
from solvers.methods.auto.linear import auto_linear
from solvers.problems.abilities import HasFiniteSum
from solvers.problems.composite import Composite
from solvers.regularizers.l1 import L1


def _check(problem: Composite, _settings: object) -> str | None:
    penalty = problem.scaled_regularizer()
    linear = problem.prox_functions and isinstance(penalty.norm, L1) and not penalty.strength
    return None if linear else "it solves only a piecewise linear loss with the L1 regularizer"


@needs(HasFiniteSum, check=_check)
def highs(problem: Composite, run: Run) -> Iterator[Step]:
    """The whole program in one call, which reports nothing until it is done. It is in n·α and n·v."""
    yield Step(0, run.w0)
    saddle, penalty, n, d = (
        problem.saddle_form("euclidean"),
        problem.scaled_regularizer(),
        problem.n,
        problem.size,
    )
    slopes, offsets, signs = saddle.hinges
    rows = sparse.vstack([sparse.csr_array(problem.X.source)] * saddle.copies) * -signs[:, None]
    A = sparse.bmat(
        [[rows.T, -sparse.eye_array(d)], [sparse.csr_array(signs[None] * problem.intercept), None]]
    )
    upper = n * np.append(slopes, np.full(d, penalty.weight))
    bounds = np.c_[np.append(0 * slopes, -upper[len(slopes) :]), upper]
    gains = np.append(offsets + 0 * slopes, np.zeros(d))
    options = {"time_limit": (run.max_seconds or np.inf) + 0.1, "primal_feasibility_tolerance": 1e-9}
    result = linprog(-gains, A_eq=A, b_eq=np.zeros(d + 1), bounds=bounds, options=options)
    if not result.success:
        run.notes.append("HiGHS ran out of time or failed")
        yield Step(1, run.w0)
        return
    # HiGHS meets its constraints only to a tolerance, and the projection meets them exactly.
    alpha = saddle.domain.nearest(result.x[: len(slopes)] / n).x
    a = (alpha * signs).reshape(-1, n).sum(axis=0) / np.maximum(problem.shares, 1e-300)
    yield Step(0, run.w0)  # Until now it had nothing better, and its curve must show that.
    yield Step(1, -result.eqlin.marginals[:-1], problem.bound_from(problem.row_loss.clipped(a, problem.y)))


auto_l1_hinge = auto_linear  # Release 0.1 had it in one module with `highs`.
