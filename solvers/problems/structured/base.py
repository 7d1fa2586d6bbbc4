"""The base of the structured risks, which have the form R(w) = F(scores(w)).

The scores are linear in w, and F is a maximum, hard or soft, over labelings. Every distribution over
labelings gives a plane below F.
"""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np

from solvers.linalg import convex
from solvers.linalg.data import Array, Data
from solvers.linalg.eigen import top_eigenpair
from solvers.linalg.rounding import error
from solvers.problems.abilities import Position
from solvers.problems.base import Problem
from solvers.problems.cancellation import SHRINKAGE
from solvers.problems.smoothing import SmoothedRisk, Tangent
from solvers.regularizers.base import Regularizer
from solvers.regularizers.l2 import L2

# Labelings count as tied if a change of this size in the scores, relative to the largest, can reorder them.
TIE_WIDTH = 1e-10


class Inference(NamedTuple):
    """A maximum over labelings, and the plane ⟨gradient, scores⟩ + offset below F that comes with it."""

    value: float
    gradient: Array
    #: The expected label loss, and for a CRF the entropy with it.
    offset: float


class Structured(Problem):
    """J(w) = (λ/2)‖w‖² + F(scores(w))."""

    risk_floor = 0.0
    #: Whether the maximum is soft, so that F is differentiable. Otherwise it is piecewise linear.
    smooth = False
    prox_functions: tuple[str, ...] = ("entropy",)
    #: D, the range of the entropy: `soften` is within μ·D below F. It is 0 where F is smooth.
    spread = 0.0

    def __init__(self, data: Data, lam: float) -> None:
        super().__init__(data, lam)
        self.regularizer: Regularizer = L2()

    @abstractmethod
    def scores(self, w: Array) -> Array:
        """The linear map from weights to all that inference needs, as one flat vector."""

    @abstractmethod
    def adjoint(self, gradient: Array) -> Array:
        """Apply the transpose of the linear map `scores`."""

    @abstractmethod
    def infer(self, scores: Array) -> Inference:
        """Return F and a subgradient of it at these scores."""

    @abstractmethod
    def curvature(self, mu: float) -> float:
        """A Lipschitz constant in w for the gradient of the softened risk."""

    def soften(self, scores: Array, mu: float) -> Inference:
        """F smoothed by the entropy, for μ > 0 (agm-2010, Eq. 53). A smooth F stays as it is."""
        return self.infer(scores)

    def value(self, scores: Array, mu: float) -> float:
        """The value alone, which may be cheaper. With μ = 0 it is that of F."""
        return (self.soften(scores, mu) if mu else self.infer(scores)).value

    def smoothed_risk(self, prox: str) -> SmoothedRisk:
        return Softened(self)

    def objective_noise(self) -> float:
        return 0.0 if self.smooth else error(1.0)

    def objective(self, w: Array, b: float | None = None) -> float:
        return self.at(w).objective

    def risk_above(self, w: Array) -> float:
        """What all labelings' scores share cancels, and leaves its rounding. A tiny risk feels less of it."""
        scores = self.scores(w)
        risk = self.value(scores * (1 if self.smooth else 1 - SHRINKAGE), 0.0)
        return risk + min(self.n * abs(risk), 1.0) * error(float(np.abs(scores).max()) * self.X.n / self.n)

    def risk(self, w: Array) -> tuple[float, Array]:
        return self.at(w).risk()

    def at(self, w: Array) -> "StructuredPosition":
        return StructuredPosition(self, w, self.scores(w))

    def line(self, origin: Position, p: Array) -> "StructuredLine":
        return StructuredLine(cast(StructuredPosition, origin), p, self.scores(p))


class Softened(SmoothedRisk):
    """A structured risk, smoothed by the entropy, in the form that the accelerated methods take."""

    def __init__(self, problem: Structured) -> None:
        self.problem, self.spread = problem, problem.spread

    def scores(self, w: Array) -> Array:
        return self.problem.scores(w)

    def value(self, scores: Array, mu: float) -> float:
        return self.problem.value(scores, mu)

    def tangent(self, scores: Array, mu: float) -> Tangent:
        value, gradient, offset = self.problem.soften(scores, mu)
        return Tangent(value, self.problem.adjoint(gradient), offset + float(gradient @ scores) - value)

    def curvature(self, mu: float) -> float:
        return self.problem.curvature(mu)


def squared_norm(product: Callable[[Array], Array], transposed: Callable[[Array], Array], size: int) -> float:
    """At least the square of a linear map's norm."""
    return top_eigenpair(lambda v: transposed(product(v)), size)[0]


@dataclass
class StructuredPosition:
    problem: Structured
    w: Array
    scores: Array

    @cached_property
    def inference(self) -> Inference:
        return self.problem.infer(self.scores)

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * self.problem.regularizer.value(self.w) + self.inference.value

    def risk(self) -> tuple[float, Array]:
        return self.inference.value, self.problem.adjoint(self.inference.gradient)

    def subgradient(self) -> Array:
        return self._subgradient

    def steepest(self, p: Array) -> Array:
        """A nudge along p breaks ties in favour of the labeling that rises fastest."""
        problem = self.problem
        if problem.smooth or not (rates := problem.scores(p)).any():
            return self._subgradient
        nudge = TIE_WIDTH * max(np.abs(self.scores).max(), 1.0) * (rates / np.abs(rates).max())
        return problem.adjoint(problem.infer(self.scores + nudge).gradient) + problem.lam * self.w

    @cached_property
    def _subgradient(self) -> Array:
        return self.risk()[1] + self.problem.lam * self.w


@dataclass
class StructuredLine:
    origin: StructuredPosition
    p: Array
    rates: Array

    def minimiser(self) -> float:
        """Search until J is accurate to rounding, since F has too many linear pieces to list them."""
        lam = self.origin.problem.lam
        tilt, curvature = lam * float(self.origin.w @ self.p), lam * float(self.p @ self.p)

        def along(eta: float) -> convex.Tangent:
            here = self.at(eta) if eta else self.origin
            slope = float(here.inference.gradient @ self.rates) + tilt + curvature * eta
            return convex.Tangent(eta, here.objective, slope)

        return convex.minimise_on_ray(along, curvature)

    def at(self, eta: float) -> StructuredPosition:
        origin = self.origin
        return StructuredPosition(origin.problem, origin.w + eta * self.p, origin.scores + eta * self.rates)
