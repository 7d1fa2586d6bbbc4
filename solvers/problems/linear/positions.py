"""Points and lines of a linear problem, with their scores cached."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from solvers.linalg.convex import Tangent, minimise_on_ray
from solvers.linalg.data import Array
from solvers.regularizers.penalty import Penalty

if TYPE_CHECKING:
    from solvers.problems.linear.loss import Loss

# The oracle of a nonsmooth loss looks this far ahead in the scores, to see past a kink that they sit on.
LOOK_AHEAD = 1e-9


class Fit(NamedTuple):
    """The risk at some scores, its subgradient with respect to them, and the intercept that was added."""

    value: float
    slopes: Array
    b: float | Array = 0.0
    #: How far the plane with these slopes must be lowered to lie under the risk, if b is not quite the best.
    slack: float = 0.0


@dataclass
class ScorePosition:
    """A point w with its scores. Its subgradients of J assume that λΩ is a ridge plus a block norm."""

    problem: "Loss"
    w: Array
    #: Xw, without the intercept.
    scores: Array
    guess: float | Array = 0.0

    @cached_property
    def fit(self) -> Fit:
        return self.problem.fit(self.scores, self.guess)

    @cached_property
    def objective(self) -> float:
        return self.problem.regularization(self.w) + self.fit.value

    @cached_property
    def risk_gradient(self) -> Array:
        return self.problem.gradient_from(self.fit.slopes)

    @cached_property
    def smooth_gradient(self) -> Array:
        """A subgradient of J without the norm."""
        strength = self._penalty.strength
        return self.risk_gradient + strength * self.w if strength else self.risk_gradient

    def risk(self) -> tuple[float, Array]:
        return self.fit.value - self.fit.slack, self.problem.gradient_from(self.fit.slopes)

    def subgradient(self) -> Array:
        """Return a subgradient of J.

        For a smooth loss it is the one of least norm, which Andrew and Gao (2007) call the pseudo-gradient.
        """
        penalty = self._penalty
        if not (penalty.weight and penalty.norm):
            return self.smooth_gradient
        return self.with_free_part(penalty.norm.project(-self.smooth_gradient, penalty.weight))

    def steepest(self, p: Array) -> Array:
        """Return the subgradient g with the largest ⟨g, p⟩ (sublbfgs-2008, Section 7.3).

        Where a block of w is 0, the norm contributes its gradient at that block of p. The loss contributes
        its subgradient at a point just ahead along p, which is at least as steep as any at w.
        """
        problem = self.problem
        g = self.with_free_part(self._norm_gradient(p)) if self._penalty.weight else self.smooth_gradient
        if problem.smooth:
            return g
        rates = problem.scores_at(p)
        rates = rates / (float(np.abs(rates).max()) or 1.0)  # The reciprocal of a tiny p would overflow.
        distance = LOOK_AHEAD * max(float(np.abs(self.scores).mean()), 1.0)
        change = problem.fit(self.scores + distance * rates, self.fit.b).slopes - self.fit.slopes
        rows = np.flatnonzero(change if change.ndim == 1 else np.abs(change).sum(axis=1))
        return g + problem.gradient_from(change[rows], rows)

    def with_free_part(self, free: Array) -> Array:
        """The subgradient to which the norm contributes `free`, from its dual ball, wherever a block is 0."""
        return self._fixed_part + free * self._at_zero

    def moved(self, step: float, p: Array, rates: Array) -> "ScorePosition":
        """The position at w + step·p, given the scores of p."""
        return ScorePosition(self.problem, self.w + step * p, self.scores + step * rates, self.fit.b)

    @cached_property
    def _penalty(self) -> Penalty:
        return self.problem.scaled_regularizer()

    @cached_property
    def _at_zero(self) -> Array:
        return self._lengths(self.w) == 0.0

    @cached_property
    def _fixed_part(self) -> Array:
        return self.smooth_gradient + self._norm_gradient(self.w)

    def _lengths(self, v: Array) -> Array:
        norm = self._penalty.norm
        assert norm is not None
        return norm.spread(norm.sizes(v))

    def _norm_gradient(self, v: Array) -> Array:
        return self._penalty.weight * (v / np.maximum(self._lengths(v), 1e-300))


@dataclass
class ScoreLine:
    """J along a line, for the quadratic regularizer."""

    origin: ScorePosition
    p: Array
    rates: Array

    def minimiser(self) -> float:
        """Search along the cached scores for the best η, until J is accurate to rounding."""
        origin, problem = self.origin, self.origin.problem
        lam = problem.scaled_regularizer().strength
        slope, curvature = lam * float(origin.w @ self.p), lam * float(self.p @ self.p)

        drift: float | Array = 0.0  # The best intercept's change with η, from the last trial.

        def along(eta: float) -> Tangent:
            nonlocal drift
            fit = origin.fit
            if eta:
                fit = problem.fit(origin.scores + eta * self.rates, fit.b + eta * drift)
                drift = (fit.b - origin.fit.b) / eta
            value = fit.value + eta * (slope + 0.5 * curvature * eta)
            return Tangent(eta, value, float(np.vdot(fit.slopes, self.rates)) + slope + curvature * eta)

        return minimise_on_ray(along, curvature)

    def at(self, eta: float) -> ScorePosition:
        return self.origin.moved(eta, self.p, self.rates)
