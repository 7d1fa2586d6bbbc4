"""The L2-regularized binary hinge, with its oracle and exact line search (sublbfgs-2008, Section 3)."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from solvers.data import Array, Data
from solvers.linalg.piecewise import minimise_piecewise
from solvers.problems import hinge_loops
from solvers.problems.abilities import Position
from solvers.problems.base import Problem
from solvers.problems.regularizers import Quadratic, Regularizer

# In floating point a line search lands beside a hinge, not on it, so the margin set needs a width.
MARGIN_WIDTH = 1e-10


class Hinge(Problem):
    """J(w) = (λ/2)‖w‖² + mean of max(0, 1 − yᵢ⟨w, xᵢ⟩)."""

    risk_floor = 0.0

    def __init__(self, data: Data, lam: float) -> None:
        super().__init__(data, lam)
        self.regularizer: Regularizer = Quadratic()
        self.intercept = False

    def margins(self, w: Array) -> Array:
        margins = self.X.dot(w)
        margins *= self.y
        return margins

    def objective(self, w: Array, b: float | None = None) -> float:
        return self.at(w).objective

    def risk(self, w: Array) -> tuple[float, Array]:
        return self.at(w).risk()

    def at(self, w: Array) -> "HingePosition":
        return HingePosition(self, w, self.margins(w))

    def line(self, origin: Position, p: Array) -> "HingeLine":
        return HingeLine(cast(HingePosition, origin), p, self.margins(p))

    def dual_value(self, beta: Array) -> float:
        pull = self.X.combine(beta * self.y) / self.n
        return float(beta.mean() - pull @ pull / (2 * self.lam))

    @cached_property
    def violators(self) -> "ViolatorSum":
        return ViolatorSum(self)


class ViolatorSum:
    """Σ yᵢxᵢ over the rows with margin below 1. A call visits only those that crossed since the last."""

    # Starting afresh now and then keeps rounding errors from piling up.
    REFRESH = 64

    def __init__(self, problem: Hinge) -> None:
        self.X, self.y = problem.X, problem.y
        self.member = np.zeros(problem.n, dtype=np.bool_)
        self.total = np.zeros(problem.X.d)
        self.calls = 0

    def at(self, margins: Array) -> Array:
        """The sum for these margins, in an array that the next call overwrites."""
        self.calls += 1
        if self.calls % self.REFRESH == 0:
            self.member[:], self.total[:] = False, 0.0
        which, weights = hinge_loops.crossings(margins, self.y, self.member)
        return self.X.combine(weights, which, out=self.total)


@dataclass
class HingePosition:
    problem: Hinge
    w: Array
    margins: Array

    @cached_property
    def loss(self) -> float:
        return hinge_loops.mean_loss(self.margins)

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * self.problem.regularizer.value(self.w) + self.loss

    def risk(self) -> tuple[float, Array]:
        return self.loss, self.problem.violators.at(self.margins) * (-1.0 / self.problem.n)

    def subgradient(self) -> Array:
        return self._subgradient

    def steepest(self, p: Array) -> Array:
        """Eq. 23: a row on the margin counts exactly if p lowers its margin."""
        X, rows = self.problem.X, self._on_margin
        y = self.problem.y[rows]
        change = (y * X.dot(p, rows) < 0).astype(np.float64) - (self.margins[rows] < 1)
        if not change.any():
            return self._subgradient
        return X.combine(change * y / -X.n, rows, out=self._subgradient.copy())

    @cached_property
    def _subgradient(self) -> Array:
        return self.risk()[1] + self.problem.lam * self.w

    @cached_property
    def _on_margin(self) -> Array:
        return np.flatnonzero(np.abs(self.margins - 1) <= MARGIN_WIDTH)


@dataclass
class HingeLine:
    origin: HingePosition
    p: Array
    rates: Array

    def minimiser(self) -> float:
        """Algorithm 3, in units of n·J."""
        origin, p = self.origin, self.p
        weight = origin.problem.lam * origin.problem.n
        slope, knots, jumps = hinge_loops.hinges_ahead(origin.margins, self.rates)
        curvature = weight * float(p @ p)
        return minimise_piecewise(slope + weight * float(origin.w @ p), curvature, knots, jumps)

    def at(self, eta: float) -> HingePosition:
        origin = self.origin
        return HingePosition(origin.problem, origin.w + eta * self.p, origin.margins + eta * self.rates)
