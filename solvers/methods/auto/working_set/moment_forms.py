"""The second moments of least squares, by columns or by rows: their minimisers, and those points' bounds."""

import math
from abc import ABC, abstractmethod

import numpy as np

from solvers.linalg.cholesky import cholesky
from solvers.linalg.data import Array
from solvers.linalg.gram import row_products, second_moments
from solvers.linalg.kept_factor import no_factor
from solvers.linalg.rounding import error
from solvers.methods.auto.working_set import subproblem
from solvers.methods.auto.working_set.certificate import Constants, certify
from solvers.problems.linear.composite import Composite

_NONE = np.zeros(0)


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
        if np.isfinite(self.hessian).all():
            self.spectrum = np.linalg.eigh(self.hessian)

    @abstractmethod
    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float) -> Array:
        """A row for each pair of penalties, from the rows of w or from its only one."""

    @abstractmethod
    def certified(self, w: Array, l1: Array, l2: Array, noise: float) -> tuple[list, list, list]:
        """For the last minimisers: the intercepts, objectives and bounds. A noisier objective is infinite."""

    def _solutions(self, rights: Array, l2: Array) -> Array:
        """A row for each ridge that is added to the Hessian."""
        if self.spectrum:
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
        d = problem.X.d
        sums = second_moments(problem.X, y - self._first, problem.row_weights, np.arange(problem.n))
        self.means = sums[-1, :-1] * self.intercept
        self.form = self.curvature * (sums[:-1, :-1] - self.means[:, None] * self.means)
        #: The root mean squares of x and y, to which the errors of the sums are proportional.
        self.sizes = np.sqrt(sums.diagonal()[:-1])
        self.hessian, self._pulls = self.form[:d, :d].copy(), self.form[d:, :d]

    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float) -> Array:
        if self.spectrum:
            return self._solutions(self._pulls, l2)
        gradient = w @ self.hessian - self._pulls
        if not l1[0]:
            return np.asarray(w - self._solutions(gradient + l2[:, None] * w, l2))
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

    def minimisers(self, w: Array, l1: Array, l2: Array, tol: float) -> Array:
        found = self._solutions(self._roots * self._y, l2)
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
        blur = error(self.curvature**0.5 * (np.abs(w) @ self.sizes))  # That of the scores.
        objectives = np.where(blur * (blur + np.sqrt(2 * risk)) <= noise * found[0], found[0], math.inf)
        return b, objectives.tolist(), found[1].tolist()

    def _centred(self, values: Array) -> Array:
        return values - (values @ self.weights)[:, None] if self.intercept else values
