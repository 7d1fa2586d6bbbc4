"""Least squares from the data's second moments, which serve every step, λ and target after one pass."""

import math
from collections.abc import Iterator

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.gram import second_moments
from solvers.linalg.kept_factor import no_factor
from solvers.linalg.rounding import error
from solvers.methods.auto.working_set import subproblem
from solvers.methods.auto.working_set.certificate import Constants, certify
from solvers.methods.auto.working_set.costs import Costs
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored

#: Without the moments, least squares takes about so many passes to begin, and for each λ.
FIRST_PASSES, LAM_PASSES = 5, 3
#: The moments stand in for the data while their worst rounding error is under this share of the risk.
NOISE = 2e-6
MOST_STEPS = 3  # The model is exact, so further steps only mend its solver's errors.
#: So many λ are solved at once. Under a ridge, their factorisations take at most so many multiplications.
MOST_LAMS, MOST_WORK = 128, 1e9
SPECTRAL_LAMS = 40  # The eigenvectors, which serve every ridge, cost as much as so many factorisations.
_NONE = np.zeros(0)


def moments_repay(problem: Composite, lams: int) -> bool:
    """Whether they do for so many values of λ."""
    X = problem.X
    if not problem.row_loss.quadratic or isinstance(problem.regularizer, Factored):
        return False
    work = X.n * min((X.nnz / X.n + 2) ** 2 / 2, X.d**2 / 50 + 2 * X.d)
    of_pass = Costs(X.n, X.d, X.nnz, isinstance(X.source, np.ndarray), 1).of_pass()
    repaid = (FIRST_PASSES + LAM_PASSES * lams) * of_pass
    return 4 * X.d**2 <= max(X.nnz, 1e5) and work <= repaid


def from_moments(problem: Composite, run: Run) -> Iterator[Step]:
    """For a problem that Newton's method takes. It ends early where the moments have too few digits."""
    moments = run.carry["moments"] = run.carry.get("moments") or Moments(problem, problem.y)
    penalty, d = problem.scaled_regularizer(), problem.X.d
    if not penalty.weight and len(run.next_lams) > SPECTRAL_LAMS:
        moments.diagonalise()
    later = MOST_LAMS if penalty.weight else min(MOST_LAMS, int(MOST_WORK / (d + 1) ** 3))
    shares = np.array([problem.lam, *run.next_lams[:later]]) / problem.lam
    l1, l2, w = penalty.weight * shares, penalty.strength * shares, run.w0[None]
    for iteration in range(1, MOST_STEPS + 1):
        with np.errstate(all="ignore"):
            w = moments.minimisers(w, l1, l2, run.tol, iteration == 1)
            b, objectives, bounds = moments.certified(w, l1, l2, min(NOISE, run.tol / 4))
        if not objectives[0] < math.inf:
            if np.isfinite(w[0]).all():  # It is still a good start.
                yield Step(iteration, w[0], objective=math.inf)
            return
        run.solved.append(Solved(w[1:], b[1:], objectives[1:], bounds[1:], lasting=True))
        yield Step(iteration, Iterate(w[0], b[0]), bounds[0], objectives[0], exact=True, lasting=True)


def for_targets(problem: Composite, targets: Array, tol: float) -> Solved:
    """A point for each column of the targets, which stand in for the problem's. It may not be within tol."""
    moments, penalty = Moments(problem, targets), problem.scaled_regularizer()
    l1, l2 = (np.full(targets.shape[1], factor) for factor in (penalty.weight, penalty.strength))
    with np.errstate(all="ignore"):
        w = moments.minimisers(problem.start()[None], l1, l2, tol, True)
        return Solved(w, *moments.certified(w, l1, l2, min(NOISE, tol / 4)))


class Moments:
    """The risk is ½·vᵀ·`form`·v, where v = (w, −1). With an intercept, the form is of centred x and y.

    If y has several columns, there is a point for each, whose v has 0 for the others.
    """

    def __init__(self, problem: Composite, y: Array) -> None:
        problem.X.keep_dense()
        self.intercept, curvature, weights = problem.intercept, problem.curvature, problem.row_weights
        self._first, d = weights @ y if self.intercept else 0.0, problem.X.d
        with np.errstate(all="ignore"):
            sums = second_moments(problem.X, y - self._first, weights, np.arange(problem.n))
            self.means = sums[-1, :-1] * self.intercept
            self.form = curvature * (sums[:-1, :-1] - self.means[:, None] * self.means)
        #: The root mean squares of x and y, to which the errors of the sums are proportional.
        self.sizes = np.sqrt(sums.diagonal()[:-1])
        self.hessian, self._pulls = self.form[:d, :d].copy(), self.form[d:, :d]
        self._spectrum: tuple[Array, Array] | None = None
        # An entry of the form errs as its own sum does, as each of two means does, and as the weights' sum.
        rounding = 4 * error(1.0, problem.n + problem.X.d)
        self.constants = Constants(1, 1, False, curvature, rounding, rounding, 0.0, 0.0, np.zeros(1))

    def diagonalise(self) -> None:
        if self._spectrum is None and np.isfinite(self.hessian).all():
            self._spectrum = np.linalg.eigh(self.hessian)

    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float, is_first: bool) -> Array:
        """A row for each pair of penalties, from the rows of w or from its only one.

        Eigenvectors lose the digits of small columns, so any further step is left to Cholesky factors.
        """
        if self._spectrum and is_first:
            values, vectors = self._spectrum
            return (self._pulls @ vectors) / (values.clip(0.0) + l2[:, None]) @ vectors.T
        terms = np.empty((4, len(l1), len(self.hessian)))
        terms[0], terms[1] = w, w @ self.hessian - self._pulls
        terms[2], terms[3] = l1[:, None], l2[:, None]
        if l1[0]:
            subproblem.minimise(self.hessian, no_factor.py_func(self.hessian), terms, 0.3 * tol * l1)
        else:
            for k, (x, g, _, ridges) in enumerate(terms.swapaxes(0, 1)):
                if not k or l2[k] != l2[k - 1]:
                    solve = cholesky(self.hessian, ridges)
                x -= solve(g + ridges * x)
        return terms[0].copy()

    def certified(self, w: Array, l1: Array, l2: Array, noise: float) -> tuple[list, list, list]:
        """The intercepts, objectives and bounds. An objective that may err by over `noise` is infinite."""
        d, curvature = len(self.hessian), self.constants.curvature
        v = np.empty((len(self.form), len(w)))
        v[:d], v[d:] = w.T, -np.eye(len(self._pulls))
        gradient, sizes = self.form @ v, self.sizes[:d]
        risk, size = np.vecdot(v.T, gradient.T) / 2, self.sizes @ np.abs(v)
        magnitude, offset = 2 * curvature * size * size, np.vecdot(v[d:].T, gradient[d:].T) - risk
        means = np.array([risk, offset, magnitude, 2 * curvature * risk, curvature * size])
        columns = sizes, 0 * sizes[None], _NONE, _NONE
        found = certify(v[: d + 1], gradient[: d + 1], means, l1, l2, *columns, self.constants)
        objectives = np.where(self.constants.rounding * magnitude <= noise * risk, found[0], math.inf)
        b = (self._first - self.means @ v).tolist() if self.intercept else [None] * len(w)
        return b, objectives.tolist(), found[1].tolist()
