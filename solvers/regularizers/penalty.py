"""The nonsmooth term Ψ of a composite objective, and its prox-function d (agm-2010, 2.1)."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from solvers.data import Array


class Point(NamedTuple):
    """x with ∇d(x). For the entropy that is a logarithm, which stays exact after x has underflowed."""

    x: Array
    mirror: Array


class Domain:
    """A closed convex set Q with a prox-function d that is 1-strongly convex and has least value 0.

    This base is the whole space with d = ½‖x‖². A Euclidean subset need only subclass `Subset`.
    """

    #: The largest value of d on Q.
    spread: float = math.inf

    def lift(self, x: Array) -> Point:
        return Point(x, x)

    def nearest(self, v: Array) -> Point:
        """The x in Q that maximises ⟨v, x⟩ − d(x). It may keep or overwrite v."""
        return Point(v, v)

    def prox(self, p: Point) -> float:
        """d(x)."""
        return 0.5 * float(p.mirror @ p.mirror)

    def divergence(self, p: Point, q: Point) -> float:
        """The Bregman divergence Δ(p, q)."""
        step = p.x - q.x
        return 0.5 * float(step @ step)

    def support(self, v: Array) -> float:
        """The largest ⟨v, x⟩ over Q."""
        return math.inf if v.any() else 0.0


class Subset(Domain):
    """A bounded set with d = ½‖x − centre‖². Subclasses give `project`, `support` and `spread`."""

    #: A point of the set, where dual methods start.
    centre: Array

    def project(self, v: Array) -> Array:
        """The nearest point. An iterative projection may be inexact, but must return a point of the set."""
        raise NotImplementedError

    def lift(self, x: Array) -> Point:
        return Point(x, x - self.centre)

    def nearest(self, v: Array) -> Point:
        return self.lift(self.project(v + self.centre))


@dataclass
class Penalty:
    """Ψ(x) = strength·d(x) + l1·‖x‖₁ on a domain. The L1 term is for the whole space only.

    With a positive strength it is also a `Regularizer`, as the bundle methods need.
    """

    strength: float
    domain: Domain = field(default_factory=Domain)
    l1: float = 0.0

    def value(self, w: Array) -> float:
        return self.at(self.domain.lift(w)) if self.strength else self._l1_term(w)

    def at(self, p: Point) -> float:
        return self.strength * self.domain.prox(p) + self._l1_term(p.x)

    def step(self, pull: Array, weight: float = 0.0) -> Point:
        """The x that minimises Ψ(x) + weight·d(x) − ⟨pull, x⟩ (Assumption 2)."""
        if self.l1:
            pull = pull - np.clip(pull, -self.l1, self.l1)
        return self.domain.nearest(pull * (1.0 / (self.strength + weight)))

    def conjugate(self, v: Array) -> tuple[float, Array]:
        """Ψ*(v) and its gradient, for a positive strength."""
        best = self.step(v)
        return float(v @ best.x) - self.at(best), best.x

    def support(self, v: Array) -> float:
        """Ψ*(v), on a bounded domain or with a positive strength."""
        return self.conjugate(v)[0] if self.strength else self.domain.support(v)

    def least(self, slope: Array, offset: Array | float) -> Array | float:
        """A lower bound on Ψ + R, given a plane below R. This is D(α) of Eq. 39.

        The L1 norm alone needs ‖slope‖∞ ≤ l1 (Eq. 42). Scaling the plane to that assumes R ≥ 0.
        """
        if self.l1 and not self.strength:
            return offset * self.l1 / max(self.l1, float(np.abs(slope).max()))
        if type(self.domain) is Domain and not self.l1:
            return offset - float(slope @ slope) / (2 * self.strength)  # With no temporary of w's size.
        return offset - self.support(-slope)

    def _l1_term(self, w: Array) -> float:
        return self.l1 * float(np.abs(w).sum()) if self.l1 else 0.0
