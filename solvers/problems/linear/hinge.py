"""The binary hinge, with its oracle and exact line search (sublbfgs-2008, Section 3)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.piecewise import minimise_piecewise
from solvers.losses.hinge import Hinge as HingeLoss
from solvers.problems.abilities import (
    HasBoxDual,
    HasQuadraticRegularizer,
    Line,
    Position,
)
from solvers.problems.base import needed
from solvers.problems.linear import hinge_loops
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.positions import Fit

# In floating point a line search lands beside a hinge, not on it, so the margin set needs a width.
MARGIN_WIDTH = 1e-10


class Hinge(Composite):
    """The hinge loss, with the oracle, the line search and the dual that its plain form allows."""

    loss_type = HingeLoss

    def lacks(self) -> Mapping[type, str]:
        reason = None if self.scaled_regularizer().quadratic else needed(HasQuadraticRegularizer)
        reason = reason if self.data.weights is None else "it does not take sample weights"
        return {**super().lacks(), HasBoxDual: reason} if reason else super().lacks()

    @cached_property
    def _plain(self) -> bool:
        return not (self.intercept or self.scaled_regularizer().sparse) and self.data.weights is None

    def loss(self, scores: Array) -> tuple[float, Array]:
        if self.data.weights is not None:
            return super().loss(scores)
        margins = self.y * scores
        return hinge_loops.mean_loss(margins), (margins < 1) * self.y / -self.n

    def best_intercept(self, scores: Array, guess: float) -> Fit:
        """Find the best intercept by selection, in linear time.

        Row i has its kink at b = yᵢ − fᵢ. The slope of the summed loss starts at −n₊ and rises by 1 at each
        kink, so it is 0 after the lowest n₊ kinks. The subgradient then counts as many positive as negative
        rows, however ties fall.
        """
        positives = self._positives
        if positives in (0, self.n) or self.data.weights is not None:
            return super().best_intercept(scores, guess)
        kinks = self.y - scores
        order = np.argpartition(kinks, positives)
        passed = order[:positives]
        b = 0.5 * float(kinks[passed].max() + kinks[order[positives]])
        slopes = (self.y > 0) / -self.n
        slopes[passed] += 1 / self.n
        return Fit(hinge_loops.mean_loss(self.y * (scores + b)), slopes, b)

    def mean_loss(self, margins: Array) -> float:
        return hinge_loops.mean_loss(margins)

    def violator_sum(self, margins: Array) -> Array:
        """Σ yᵢxᵢ over the rows with margin below 1."""
        return self.violators.at(margins)

    def margins(self, w: Array) -> Array:
        """yᵢ⟨w, xᵢ⟩, without the intercept."""
        margins = self.scores_at(w)
        margins *= self.y
        return margins

    def at(self, w: Array) -> Position:
        return HingePosition(self, w, self.margins(w)) if self._plain else super().at(w)

    def line(self, origin: Position, p: Array) -> Line:
        if isinstance(origin, HingePosition):
            return HingeLine(origin, p, self.margins(p))
        return super().line(origin, p)

    def dual_value(self, beta: Array) -> float:
        """With an intercept, the heavier class is first scaled down to meet ⟨β, y⟩ = 0."""
        return self.bound_from(beta * -self.y)

    @cached_property
    def _positives(self) -> int:
        return int(np.count_nonzero(self.y > 0))

    @cached_property
    def violators(self) -> "ViolatorSum":
        return ViolatorSum(self)


class ViolatorSum:
    """Keeps Σ yᵢxᵢ over the rows with margin below 1, by visiting only the rows that cross the margin."""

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
        return self.problem.mean_loss(self.margins)

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * self.problem.regularizer.value(self.w) + self.loss

    def risk(self) -> tuple[float, Array]:
        return self.loss, self.problem.violator_sum(self.margins) * (-1.0 / self.problem.n)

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
