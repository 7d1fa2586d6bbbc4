"""Least squares from the data's second moments, which serve every step, λ and target after one pass."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from solvers.driver.method import Iterate, Run, Solved, Step
from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.gram import row_products, second_moments
from solvers.linalg.kept_factor import no_factor
from solvers.linalg.rounding import error
from solvers.methods.auto.working_set import subproblem
from solvers.methods.auto.working_set.certificate import Constants, certify
from solvers.methods.auto.working_set.costs import Costs, of_factorising
from solvers.problems.linear.composite import Composite
from solvers.regularizers.factors import Factored

#: Without the moments, least squares takes about so many passes to begin, and for each λ.
FIRST_PASSES, LAM_PASSES = 5, 3
#: The moments must be far smaller than the data, unless there are so few features. The second is for several
#: targets under a ridge, each of which would need a whole Hessian.
FEW, FEW_SHARED = 160, 2000
#: The moments stand in for the data while their worst rounding error is under this share of J.
NOISE = 2e-6
MOST_STEPS = 3  # The model is exact, so further steps only mend its solver's errors.
#: So many λ are solved at once. Under a ridge, their factorisations take at most so many multiplications.
MOST_LAMS, MOST_WORK = 128, 1e9
SPECTRAL_LAMS = 40  # The eigenvectors, which serve every ridge, cost as much as so many factorisations.
_NONE = np.zeros(0)


def moments_repay(problem: Composite, lams: int, targets: int = 1) -> bool:
    """Whether they do for so many values of λ, or for so many targets."""
    X = problem.X
    if not problem.row_loss.quadratic or isinstance(problem.regularizer, Factored):
        return False
    work = X.n * min((X.nnz / X.n + 2) ** 2 / 2, X.d**2 / 50 + 2 * X.d) + of_factorising(X.d)
    of_pass = Costs(X.n, X.d, X.nnz, isinstance(X.source, np.ndarray), 1).of_pass()
    is_shared = targets > 1 and X.d <= X.n and problem.scaled_regularizer().quadratic
    fits = 4 * X.d**2 <= X.nnz or X.d <= (FEW_SHARED if is_shared else FEW)
    return fits and work <= (FIRST_PASSES + LAM_PASSES * lams) * of_pass


def from_moments(problem: Composite, run: Run) -> Iterator[Step]:
    """For a problem that Newton's method takes. It ends early where the moments have too few digits."""
    moments = run.carry["moments"] = run.carry.get("moments") or _moments(problem, problem.y)
    penalty = problem.scaled_regularizer()
    if not penalty.weight and len(run.next_lams) > SPECTRAL_LAMS:
        moments.diagonalise()
    affordable = MOST_WORK / (len(moments.hessian) + 1) ** 3
    later = MOST_LAMS if penalty.weight or moments.spectrum else min(MOST_LAMS, int(affordable))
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
    moments, penalty = _moments(problem, targets), problem.scaled_regularizer()
    l1, l2 = (np.full(targets.shape[1], factor) for factor in (penalty.weight, penalty.strength))
    with np.errstate(all="ignore"):
        w = moments.minimisers(problem.start()[None], l1, l2, tol, True)
        return Solved(w, *moments.certified(w, l1, l2, min(NOISE, tol / 4)))


def _moments(problem: Composite, y: Array) -> "Moments":
    X = problem.X
    X.keep_dense()
    is_wide = X.n <= X.d and isinstance(X.source, np.ndarray) and problem.scaled_regularizer().quadratic
    with np.errstate(all="ignore"):
        return (RowMoments if is_wide else ColumnMoments)(problem, y)


class Moments(ABC):
    """If y has several columns, there is a point for each. With an intercept, x and y count as centred."""

    hessian: Array
    spectrum: tuple[Array, Array] | None = None

    def __init__(self, problem: Composite, y: Array) -> None:
        self.intercept, self.curvature = problem.intercept, problem.curvature
        self._first = problem.row_weights @ y if self.intercept else 0.0
        # An entry errs as its own sum does, as each of two means does, and as the weights' sum.
        rounding = 4 * error(1.0, problem.n + problem.X.d)
        self.constants = Constants(1, 1, False, self.curvature, rounding, rounding, 0.0, 0.0, np.zeros(1))

    def diagonalise(self) -> None:
        if self.spectrum is None and np.isfinite(self.hessian).all():
            self.spectrum = np.linalg.eigh(self.hessian)

    @abstractmethod
    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float, is_first: bool) -> Array:
        """A row for each pair of penalties, from the rows of w or from its only one."""

    @abstractmethod
    def certified(self, w: Array, l1: Array, l2: Array, noise: float) -> tuple[list, list, list]:
        """The intercepts, objectives and bounds. An objective that may err by over `noise` is infinite."""

    def _solutions(self, rights: Array, l2: Array, is_first: bool) -> Array:
        """A row for each ridge that is added to the Hessian.

        Eigenvectors lose the digits of small columns, so any further step is left to Cholesky factors.
        """
        if self.spectrum and is_first:
            values, vectors = self.spectrum
            return (rights @ vectors) / (values.clip(0.0) + l2[:, None]) @ vectors.T
        found = np.empty((len(l2), len(self.hessian)))
        for k, right in enumerate(np.broadcast_to(rights, found.shape)):
            if not k or l2[k] != l2[k - 1]:
                solve = cholesky(self.hessian, np.full(len(right), l2[k]))
            found[k] = solve(right.copy())
        return found

    def _certify(self, x: Array, gradient: Array, means: list, l1: Array, l2: Array, sizes: Array) -> Array:
        """x and the gradient have a column for each point, and a last row that is not read."""
        columns = sizes, 0 * sizes[None], _NONE, _NONE
        return certify(x, gradient, np.array(means), l1, l2, *columns, self.constants)


class ColumnMoments(Moments):
    """The risk is ½·vᵀ·`form`·v, where v has w, and then −1 for the point's target and 0 for any others."""

    def __init__(self, problem: Composite, y: Array) -> None:
        super().__init__(problem, y)
        sums, d = (
            second_moments(problem.X, y - self._first, problem.row_weights, np.arange(problem.n)),
            problem.X.d,
        )
        self.means = sums[-1, :-1] * self.intercept
        self.form = self.curvature * (sums[:-1, :-1] - self.means[:, None] * self.means)
        #: The root mean squares of x and y, to which the errors of the sums are proportional.
        self.sizes = np.sqrt(sums.diagonal()[:-1])
        self.hessian, self._pulls = self.form[:d, :d].copy(), self.form[d:, :d]

    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float, is_first: bool) -> Array:
        if not l1[0] and is_first:
            return self._solutions(self._pulls, l2, is_first)
        gradient = w @ self.hessian - self._pulls
        if not l1[0]:
            return np.asarray(w - self._solutions(gradient + l2[:, None] * w, l2, is_first))
        terms = np.empty((4, len(l1), len(self.hessian)))
        terms[0], terms[1], terms[2], terms[3] = w, gradient, l1[:, None], l2[:, None]
        subproblem.minimise(self.hessian, no_factor.py_func(self.hessian), terms, 0.3 * tol * l1)
        return terms[0].copy()

    def certified(self, w: Array, l1: Array, l2: Array, noise: float) -> tuple[list, list, list]:
        d, curvature = len(self.hessian), self.curvature
        v = np.empty((len(self.form), len(w)))
        v[:d], v[d:] = w.T, -np.eye(len(self._pulls))
        gradient = self.form @ v
        risk, size = np.vecdot(v.T, gradient.T) / 2, self.sizes @ np.abs(v)
        magnitude, offset = 2 * curvature * size * size, np.vecdot(v[d:].T, gradient[d:].T) - risk
        means = [risk, offset, magnitude, 2 * curvature * risk, curvature * size]
        found = self._certify(v[: d + 1], gradient[: d + 1], means, l1, l2, self.sizes[:d])
        objectives = np.where(self.constants.rounding * magnitude <= noise * found[0], found[0], math.inf)
        b = (self._first - self.means @ v).tolist() if self.intercept else [None] * len(w)
        return b, objectives.tolist(), found[1].tolist()


class RowMoments(Moments):
    """A ridge with no more rows than features. The products of the rows give the dual variables, and those w.

    Two products with the data then serve all points, so rounding errors in the moments do not enter a bound.
    """

    def __init__(self, problem: Composite, y: Array) -> None:
        super().__init__(problem, y)
        self.X, self.weights, self.sizes = problem.X, problem.row_weights, np.sqrt(problem.mean_squares)
        self._y, self._roots = np.atleast_2d((y - self._first).T), np.sqrt(self.weights)
        products = self._centred(self._centred(row_products(self.X)).T)
        self.hessian = self.curvature * self._roots[:, None] * products * self._roots

    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float, is_first: bool) -> Array:
        found = self._solutions(self._roots * self._y, l2, is_first)
        # The first centring leaves errors of the size of the mean that it takes out.
        self._duals = self._centred(self._centred(-self.curvature * l2[:, None] * found / self._roots))
        self._gradients = (self.weights * self._duals) @ self.X.source
        return np.asarray(self._gradients / -l2[:, None])

    def certified(self, w: Array, l1: Array, l2: Array, noise: float) -> tuple[list, list, list]:
        self.X.passes += 2
        a, c, residuals = self._duals, self.weights, w @ self.X.source.T - self._y
        risk, squares = self.curvature / 2 * self._centred(residuals) ** 2 @ c, a**2 @ c
        offset, size = -(a * self._y) @ c - squares / (2 * self.curvature), np.sqrt(squares)
        magnitude = size * (np.sqrt(self._y**2 @ c) + size / self.curvature)
        x, gradient = np.zeros((2, self.X.d + 1, len(w)))
        x[:-1], gradient[:-1] = w.T, self._gradients.T
        found = self._certify(x, gradient, [risk, offset, magnitude, squares, size], l1, l2, self.sizes)
        b = (self._first - residuals @ c).tolist() if self.intercept else [None] * len(w)
        return b, found[0].tolist(), found[1].tolist()

    def _centred(self, values: Array) -> Array:
        return values - (values @ self.weights)[:, None] if self.intercept else values
