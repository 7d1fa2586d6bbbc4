"""SciPy's HiGHS on the linear program of a piecewise linear loss with L1 (agm-2010, Eq. 42)."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from solvers.data import Array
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
def highs(
    problem: Composite,
    run: Run,
    *,
    form: Literal["dual", "primal"] = "dual",
    method: Literal["simplex", "ipm"] = "simplex",
) -> Iterator[Step]:
    """The whole program in one call, which reports nothing until it is done. It is scaled by n."""
    yield Step(0, run.w0)
    saddle, n = problem.saddle_form("euclidean"), problem.n
    slopes, offsets, signs = saddle.hinges
    rows = sparse.vstack([sparse.csr_array(problem.X.source)] * saddle.copies) * signs[:, None]
    options = {"time_limit": (run.max_seconds or np.inf) + 0.1, "primal_feasibility_tolerance": 1e-9}
    found = (_dual if form == "dual" else _primal)(
        rows,
        signs * problem.intercept,
        offsets + 0 * slopes,
        n * slopes,
        np.full(problem.size, n * problem.scaled_regularizer().weight),
        method="highs" if method == "simplex" else "highs-ipm",
        options=options,
    )
    if found is None:
        run.notes.append("HiGHS ran out of time or failed")
        yield Step(1, run.w0)
        return
    # HiGHS meets its constraints only to a tolerance, and the projection meets them exactly.
    alpha = saddle.domain.nearest(found[1] / n).x
    a = (alpha * signs).reshape(-1, n).sum(axis=0) / np.maximum(problem.shares, 1e-300)
    yield Step(0, run.w0)  # Until now it had nothing better, and its curve must show that.
    yield Step(1, found[0], problem.bound_from(problem.row_loss.clipped(a, problem.y)))


def _dual(
    rows: Any, ones: Array, offsets: Array, slopes: Array, weights: Array, **how: Any
) -> tuple[Array, Array] | None:
    """w and α from: max ⟨offsets, α⟩ over 0 ≤ α ≤ slopes, with |rowsᵀα| ≤ weights and ⟨ones, α⟩ = 0."""
    d = len(weights)
    A = sparse.bmat([[-rows.T, -sparse.eye_array(d)], [sparse.csr_array(ones[None]), None]])
    bounds = np.c_[np.append(0 * slopes, -weights), np.append(slopes, weights)]
    result = linprog(-np.append(offsets, np.zeros(d)), A_eq=A, b_eq=np.zeros(d + 1), bounds=bounds, **how)
    return (-result.eqlin.marginals[:-1], result.x[: len(slopes)]) if result.success else None


def _primal(
    rows: Any, ones: Array, offsets: Array, slopes: Array, weights: Array, **how: Any
) -> tuple[Array, Array] | None:
    """w and α from: min ⟨weights, |w|⟩ + ⟨slopes, ξ⟩ over ξ ≥ 0 and ξ ≥ rows·w + ones·b + offsets."""
    d, b = len(weights), sparse.csr_array(ones[:, None])
    A = sparse.hstack([rows, -rows, b, -b, -sparse.eye_array(len(slopes))])
    result = linprog(np.concatenate([weights, weights, [0, 0], slopes]), A_ub=A, b_ub=-offsets, **how)
    return (result.x[:d] - result.x[d : 2 * d], -result.ineqlin.marginals) if result.success else None


auto_l1_hinge = auto_linear  # Release 0.1 had it in one module with `highs`.
