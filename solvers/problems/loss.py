"""Linear predictors under any convex loss that is given by a value and a subgradient."""

import math
from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, cast

import numpy as np

from solvers.data import Array, Data
from solvers.errors import InputError, SolverError
from solvers.linalg.convex import Tangent, minimise_convex, minimise_on_ray
from solvers.problems.abilities import HasLineSearch, HasOracle, Line, Position
from solvers.problems.base import Problem
from solvers.problems.model import Iterate, Model
from solvers.problems.regularizers import RegularizerName, check_quadratic, named_regularizer

# The oracle of a nonsmooth loss looks this far ahead in the scores, to see past a kink that they sit on.
LOOK_AHEAD = 1e-9


class Fit(NamedTuple):
    """The risk at some scores, its subgradient with respect to them, and the intercept that was added."""

    value: float
    slopes: Array
    b: float = 0.0


class Loss(Problem):
    """J(w) = λΩ(w) + R(Xw + b). A subclass writes `loss`, and sets `task` if it is "regression".

    It gains the options `intercept`, `regularizer` and `p`, and a line search. The intercept is not
    regularized, and solvers never see it: the risk is minimised over b inside each evaluation.
    """

    #: A lower bound on the risk. The bundle methods start faster with one.
    risk_floor = -math.inf
    #: Whether the loss is differentiable, which spares the steepest-subgradient oracle its work.
    smooth: ClassVar[bool] = False
    #: For a smooth loss, n times the most that it curves in one score. AGM with a fixed L needs it.
    curvature: ClassVar[float] = math.inf
    _quadratic_abilities: ClassVar[tuple[type, ...]] = (HasOracle, HasLineSearch)

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        intercept: bool = False,
        regularizer: RegularizerName = "l2",
        p: float | None = None,
    ) -> None:
        super().__init__(data, lam)
        self.intercept = intercept
        self.regularizer = named_regularizer(regularizer, p)
        if regularizer == "unnormalized_entropy" and self.risk_floor == -math.inf:
            raise InputError("regularizer=unnormalized_entropy needs a loss that declares its risk_floor")

    @abstractmethod
    def loss(self, scores: Array) -> tuple[float, Array]:
        """The risk at these scores, one a row, and a subgradient in them. The labels are `self.y`."""

    def start(self) -> Array:
        """The minimiser of Ω."""
        return self.regularizer.conjugate(np.zeros(self.size))[1]

    def objective(self, w: Array, b: float | None = None) -> float:
        if b is None or not self.intercept:
            return self.at(w).objective
        return self.lam * self.regularizer.value(w) + self._checked(self.X.dot(w) + b).value

    def risk(self, w: Array) -> tuple[float, Array]:
        return self.at(w).risk()

    def at(self, w: Array) -> Position:
        return ScorePosition(self, w, self.X.dot(w))

    def line(self, origin: Position, p: Array) -> Line:
        return ScoreLine(cast(ScorePosition, origin), p, self.X.dot(p))

    def model(self, w: Array, b: float | None = None) -> Model:
        return super().model(w, self.fit(self.X.dot(w)).b if b is None and self.intercept else b)

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """A smooth J also gets `hessian_bound`, the H of Theorem 5, from the trace of XᵀX."""
        columns = super().measure(point, test)
        if self.curvature < math.inf and not check_quadratic(self):
            columns["hessian_bound"] = self.lam + self.curvature * float(self.X.squared_norms.mean())
        return columns

    def lacks(self) -> Mapping[type, str]:
        reason = check_quadratic(self)
        return dict.fromkeys(self._quadratic_abilities, reason) if reason else {}

    def fit(self, scores: Array, guess: float = 0.0) -> Fit:
        """The loss, at the best intercept if the problem has one."""
        return self.best_intercept(scores, guess) if self.intercept else self._checked(scores)

    def best_intercept(self, scores: Array, guess: float) -> Fit:
        """A search for b, which a subclass with a closed form replaces.

        A subgradient of the minimum over b is one whose entries sum to 0. At a kink `loss` need not return
        that one, so it is mixed from those on either side.
        """

        def shifted(b: float) -> Tangent:
            value, slopes, _ = self._checked(scores + b)
            return Tangent(b, value, float(slopes.sum()), slopes)

        start = shifted(guess)
        # A bound on the curvature tells how near the best b can be, and so keeps the bracket tight.
        step = 3 * abs(start.slope) / self.curvature or 0.1 * float(scores.std()) + 0.1
        bracket = minimise_convex(shifted, start, step)
        slopes = (1 - bracket.share) * bracket.left.extra + bracket.share * bracket.right.extra
        return Fit(bracket.floor, slopes, bracket.best.x)

    def _checked(self, scores: Array) -> Fit:
        value, slopes = self.loss(scores)
        name = f"{type(self).__name__}.loss"
        if np.ndim(value) or np.shape(slopes) != scores.shape:
            raise SolverError(f"{name} must return one number and an array of shape {scores.shape}")
        if value < self.risk_floor - 1e-9:
            raise SolverError(f"{name} returned {value:g}, below its risk_floor of {self.risk_floor:g}")
        return Fit(float(value), np.asarray(slopes, dtype=np.float64))


@dataclass
class ScorePosition:
    problem: Loss
    w: Array
    #: Xw, without the intercept.
    scores: Array
    guess: float = 0.0

    @cached_property
    def fit(self) -> Fit:
        return self.problem.fit(self.scores, self.guess)

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * self.problem.regularizer.value(self.w) + self.fit.value

    def risk(self) -> tuple[float, Array]:
        return self.fit.value, self.problem.X.combine(self.fit.slopes)

    def subgradient(self) -> Array:
        return self._subgradient

    def steepest(self, p: Array) -> Array:
        """The subgradient just ahead along p, which by convexity is at least as steep as any here."""
        problem = self.problem
        if problem.smooth:
            return self._subgradient
        rates = problem.X.dot(p)
        reach = LOOK_AHEAD * max(float(np.abs(self.scores).mean()), 1.0) / (float(np.abs(rates).max()) or 1.0)
        change = problem.fit(self.scores + reach * rates, self.fit.b).slopes - self.fit.slopes
        rows = np.flatnonzero(change)
        return problem.X.combine(change[rows], rows, out=self._subgradient.copy())

    @cached_property
    def _subgradient(self) -> Array:
        return self.risk()[1] + self.problem.lam * self.w


@dataclass
class ScoreLine:
    origin: ScorePosition
    p: Array
    rates: Array

    def minimiser(self) -> float:
        """A search on the cached scores, to rounding accuracy in J."""
        origin, problem = self.origin, self.origin.problem
        slope, curvature = problem.lam * float(origin.w @ self.p), problem.lam * float(self.p @ self.p)

        drift = 0.0  # The best intercept's change with η, from the last trial.

        def along(eta: float) -> Tangent:
            nonlocal drift
            fit = origin.fit
            if eta:
                fit = problem.fit(origin.scores + eta * self.rates, fit.b + eta * drift)
                drift = (fit.b - origin.fit.b) / eta
            value = fit.value + eta * (slope + 0.5 * curvature * eta)
            return Tangent(eta, value, float(fit.slopes @ self.rates) + slope + curvature * eta)

        return minimise_on_ray(along, curvature)

    def at(self, eta: float) -> ScorePosition:
        origin = self.origin
        scores = origin.scores + eta * self.rates
        return ScorePosition(origin.problem, origin.w + eta * self.p, scores, origin.fit.b)
