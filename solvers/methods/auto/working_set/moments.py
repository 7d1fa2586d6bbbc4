"""Least squares from the data's second moments, which serve every step, λ and target after one pass."""

import math
from collections.abc import Iterator

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.data import Array
from solvers.linalg.gram import suits_row_products
from solvers.methods.auto.row_space import most_rows
from solvers.methods.auto.working_set.costs import Costs, of_factorising
from solvers.methods.auto.working_set.moment_forms import ColumnMoments, Moments, RowMoments
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored

#: Without the moments, least squares takes about so many passes to begin, and for each λ.
FIRST_PASSES, LAM_PASSES = 5, 3
#: The moments must be far smaller than the data, unless there are so few features. The second is for several
#: targets under a ridge, each of which would need a whole Hessian.
FEW, FEW_SHARED = 160, 2000
MOST_SPECTRAL = 1000  # With more rows, the eigenvectors take longer than a path by Newton's method.
#: The moments stand in for the data while their worst rounding error is under this share of J.
NOISE = 2e-6
MOST_STEPS = 3  # The model is exact, so further steps only mend its solver's errors.
#: So many λ are solved at once. Under a ridge, their factorisations take at most so many multiplications.
MOST_LAMS, MOST_WORK = 128, 1e9
SPECTRAL_LAMS = 40  # The eigenvectors, which serve every ridge, cost as much as so many factorisations.


def moments_repay(problem: Composite, lams: int, targets: int = 1) -> bool:
    """Whether they do for so many values of λ, or for so many targets."""
    X = problem.X
    if not problem.row_loss.quadratic or isinstance(problem.regularizer, Factored):
        return False
    if _is_wide(problem):
        return X.n <= min(most_rows(problem, lams - 1), FEW_SHARED if targets > 1 else MOST_SPECTRAL)
    work = X.n * min((X.nnz / X.n + 2) ** 2 / 2, X.d**2 / 50 + 2 * X.d) + of_factorising(X.d)
    of_pass = Costs(X.n, X.d, X.nnz, X.is_dense, 1).of_pass()
    is_shared = targets > 1 and X.d <= X.n and problem.scaled_regularizer().quadratic
    fits = 4 * X.d**2 <= X.nnz or X.d <= (FEW_SHARED if is_shared else FEW)
    return fits and work <= (FIRST_PASSES + LAM_PASSES * lams) * of_pass


def _is_wide(problem: Composite) -> bool:
    X = problem.X
    return X.n <= X.d and problem.scaled_regularizer().quadratic and suits_row_products(X)


def from_moments(problem: Composite, run: Run) -> Iterator[Step]:
    """It ends early where the moments have too few digits."""
    penalty = problem.scaled_regularizer()
    if "moments" not in run.carry:
        run.carry["moments"] = _moments(problem, problem.y)
        if not penalty.weight and len(run.next_lams) > SPECTRAL_LAMS:
            run.carry["moments"].diagonalise()
    moments, w = run.carry["moments"], run.w0[None]
    for iteration in range(1, MOST_STEPS + 1):
        is_cheap = penalty.weight or moments.spectrum
        later = MOST_LAMS if is_cheap else min(MOST_LAMS, int(MOST_WORK / (len(moments.hessian) + 1) ** 3))
        shares = np.array([problem.lam, *run.next_lams[:later]]) / problem.lam
        l1, l2 = penalty.weight * shares, penalty.strength * shares
        with np.errstate(all="ignore"):
            w = moments.minimisers(w[: len(shares)], l1, l2, run.tol)
            b, objectives, bounds = moments.certified(w, l1, l2, min(NOISE, run.tol / 4))
        if not objectives[0] < math.inf:
            if np.isfinite(w[0]).all():  # It is still a good start.
                yield Step(iteration, w[0], objective=math.inf)
            return
        run.solved.append(Solved(w[1:], b[1:], objectives[1:], bounds[1:], lasting=True))
        yield Step(iteration, Iterate(w[0], b[0]), bounds[0], objectives[0], exact=True, lasting=True)
        moments.spectrum = None  # Eigenvectors lose the digits of small columns.


def for_targets(problem: Composite, targets: Array, tol: float) -> Solved:
    """A point for each column of the targets, which stand in for the problem's. It may not be within tol."""
    moments, penalty = _moments(problem, targets), problem.scaled_regularizer()
    l1, l2 = (np.full(targets.shape[1], factor) for factor in (penalty.weight, penalty.strength))
    with np.errstate(all="ignore"):
        w = moments.minimisers(problem.start()[None], l1, l2, tol)
        return Solved(w, *moments.certified(w, l1, l2, min(NOISE, tol / 4)))


def _moments(problem: Composite, y: Array) -> Moments:
    problem.X.keep_dense()
    with np.errstate(all="ignore"):
        return (RowMoments if _is_wide(problem) else ColumnMoments)(problem, y)
