"""The risk of a row loss, as the augmented Lagrangian method sees it."""

import math

import numpy as np

from solvers.driver.method import Iterate
from solvers.linalg.data import Array
from solvers.losses.base import Derivatives
from solvers.losses.piecewise import PiecewiseLoss
from solvers.losses.simplex import SimplexLoss
from solvers.methods.auto import duals, piecewise_loops
from solvers.methods.auto.lagrangian.systems import Curvature, NewtonSystem
from solvers.problems.linear.composite import Composite

#: So many rows stay active, and two for each weight. Fewer would save no time, and might not bound the step.
LEAST_ROWS = 500


class RowTerms:
    """The dual variables `a` of all rows. From `activate` on, the methods see only the active rows."""

    def __init__(self, problem: Composite, w: Array, a: Array | None) -> None:
        self.problem, self.loss, self.K = problem, problem.row_loss, problem.scores_per_row()
        self.row_weights, self.intercept = problem.row_weights, problem.intercept
        self._first = w, (scores := problem.scores_at(w))
        self.form = piecewise_loops.form_of(self.loss) if isinstance(self.loss, PiecewiseLoss) else None
        #: Whether the loss sees only the differences of a row's scores.
        self.is_relative = isinstance(self.loss, SimplexLoss)
        self.b, zero = duals.first_intercept(problem, scores), np.zeros_like(scores)
        #: A typical residual at w = 0, and the size of the dual variables, or 0 if nothing needs smoothing.
        self.residual, mu = self.loss.scales(zero + duals.first_intercept(problem, zero), problem.y)
        self.limit = self.residual / (mu + 1 / self.loss.curvature) if mu else 0.0
        if a is None:
            a = zero if mu and not w.any() else duals.guessed(problem, scores + self.b)
        self.a = a

    def evaluate(self, w: Array, b: Array) -> tuple[Iterate, float, float]:
        """The iterate, J, and the loss's part of the duality gap."""
        first, scores = self._first
        scores = scores if np.array_equal(w, first) else self.problem.scores_at(w)
        iterate, self.found = duals.evaluated(self.problem, w, scores, b, self.a)
        return iterate, self.problem.regularization(w) + self.found.risk, self.found.gap

    def gradient(self) -> Array:
        """Σ cᵢaᵢxᵢ."""
        return self.problem.gradient_from(self.problem.weighted(self.a))

    def totals(self) -> Array:
        """The gradient in the intercepts."""
        return self.problem.totals(self.a)[: self.K * self.intercept]

    def bound(self, objective: float, gradient: Array) -> float:
        return self.problem.bound_from(self.a, objective, gradient if self.K == 1 else None)

    def activate(self, margin: float, system: NewtonSystem, x: Array, mu: float) -> None:
        """Begin a stage at x, on the rows whose dual variables would move if their scores changed so much."""
        violations, least, n = self.found.violations, LEAST_ROWS + 2 * system.size, self.problem.n
        rows = np.flatnonzero(violations >= -margin)
        if len(rows) < least < n:
            rows = np.flatnonzero(violations >= np.partition(violations, -least)[-least])
        self.rows = rows if least <= len(rows) < 0.8 * n else None
        self.which = which = slice(None) if self.rows is None else rows
        self.system, self.mu, self.centre, self.now = system, mu, self.a[which], self.a[which]
        self.y = self.problem.y[which]
        self.c = self.row_weights[which]
        self.scores = system.scores(x, self.rows)
        self.shift = mu * self.centre
        if self.form:
            self.table = np.array([self.y, self.c, self.scores, self.shift])
            self.shift = self.table[3]

    def rates(self, p: Array) -> Array:
        return self.system.scores(p, self.rows)

    def along(self, rates: Array, t: float) -> tuple[float, float]:
        """How much the slope along `rates` has risen after a step t, and the curvature there."""
        if self.form:
            first, second = np.empty(len(rates)), np.empty(len(rates))
            self.ahead = Derivatives(first, second)
            return piecewise_loops.envelope(self.form, self.mu, self.table, self.now, rates, t, first, second)
        self.ahead = self.loss.smoothed(self.scores, self.y, self.shift + t * rates, self.mu)
        rise = np.sum(self.c @ ((self.ahead.first - self.now) * rates))
        return float(rise), float(self.c @ self.ahead.along(rates))

    def move(self, rates: Array, t: float) -> Array:
        """Take the step that `along` saw last. Return the change of the gradient."""
        change, self.now = self.ahead.first - self.now, self.ahead.first
        self.shift += t * rates
        return self.system.combine((change.T * self.c).T, self.rows)

    def curvature(self) -> Curvature:
        _, second, outer = self.ahead
        curved = np.flatnonzero(second != 0 if self.K == 1 else second.any(axis=1))
        rows, c, second = curved if self.rows is None else self.rows[curved], self.c[curved], second[curved]
        if self.K == 1:  # Without its scale, a piecewise loss's curvature stays the same from stage to stage.
            scale = float(second.max(initial=0.0)) or 1.0
            return Curvature(rows, scale, second / scale * c)
        outer = np.zeros_like(second) if outer is None else outer[curved]
        return Curvature(rows, 1.0, second * c[:, None], outer * np.sqrt(c)[:, None])

    def dual_move(self) -> float:
        """μ times the squared distance of the dual variables from the stage's centre."""
        return self.mu * float(np.sum(self.c @ (self.now - self.centre) ** 2))

    def evaluated_scores(self) -> Array:
        return self.found.scores[self.which]

    def moved_scores(self) -> Array:
        return self.scores + (self.shift - self.mu * self.centre)

    def active_gap(self, scores: Array) -> float:
        """The active rows' part of the duality gap."""
        return duals.survey(self.problem, scores, self.now, self.which).gap

    def commit(self) -> float:
        """Keep the new dual variables. Return the root mean square of the scores' changes."""
        moves = self.shift - self.mu * self.centre
        self.a[self.which] = self.now
        return math.sqrt(np.vdot(moves, moves) / moves.size)
