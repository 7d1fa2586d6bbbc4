"""How a problem offers itself to AGM and Pragam: J = Ψ + R, with R(w) = g*(Aw) (agm-2010, Eq. 37).

The solvers only ever average points, so they average the scores Aw with them and multiply by A once a step.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from solvers.data import Array
from solvers.regularizers.penalty import Domain, Penalty


class Tangent(NamedTuple):
    """R_μ and its gradient Aᵀα at one point, where α attains the maximum in Eq. 53."""

    value: float
    slope: Array
    #: μ·d₂(α): how far the tangent plane can be raised and stay below the unsmoothed R. 0 is always safe.
    lift: float = 0.0


class SmoothedRisk(ABC):
    """R_μ of Eq. 53, with R − μ·spread ≤ R_μ ≤ R. A smooth risk has no spread and ignores μ."""

    #: D, the range of the prox-function d₂.
    spread: float = 0.0
    #: λ₁, the strong convexity of R_μ with respect to the penalty's prox-function.
    convexity: float = 0.0

    @abstractmethod
    def scores(self, w: Array) -> Array:
        """All that R needs to know of w, as one flat array that is linear in w and is never overwritten."""

    @abstractmethod
    def value(self, scores: Array, mu: float) -> float:
        """R_μ. With μ = 0 it is the true risk."""

    @abstractmethod
    def tangent(self, scores: Array, mu: float) -> Tangent: ...

    @abstractmethod
    def curvature(self, mu: float) -> float:
        """A global Lipschitz constant of ∇R_μ (Eq. 55). Only runs with a fixed L ask for it."""


class Saddle(SmoothedRisk):
    """R(w) = max of ⟨gains + Aw, α⟩ over α in a bounded domain Q₂: both a dual and a smoothing."""

    gains: Array | float

    @abstractmethod
    def new_domain(self) -> Domain:
        """Q₂ with d₂. Each run of like projections gets its own, which may start from its last answer."""

    @abstractmethod
    def pull(self, alpha: Array) -> Array:
        """Aᵀα, the adjoint of `scores`."""

    @abstractmethod
    def squared_norm(self) -> float:
        """At least ‖A‖², in the norms of the two prox-functions. Only runs with a fixed L ask for it."""

    @cached_property
    def domain(self) -> Domain:
        return self.new_domain()

    @cached_property
    def spread(self) -> float:  # type: ignore[override]
        return self.domain.spread

    def value(self, scores: Array, mu: float) -> float:
        return Penalty(mu, self.domain).support(self.gains + scores)

    def tangent(self, scores: Array, mu: float) -> Tangent:
        slack = self.gains + scores
        alpha = self.domain.nearest(slack / mu)
        lift = mu * self.domain.prox(alpha)
        return Tangent(float(slack @ alpha.x) - lift, self.pull(alpha.x), lift)

    def curvature(self, mu: float) -> float:
        return self.squared_norm() / mu


@runtime_checkable
class HasSmoothing(Protocol):
    """A risk that is smooth or can be smoothed, beside a penalty with a cheap prox step."""

    #: The prox-functions d₂ on offer, the default first: "euclidean", "entropy", "spectral" or "row_norm".
    proxes: tuple[str, ...]

    def penalty(self) -> Penalty:
        """Ψ, with λ included. For (λ/2)‖w‖² it is `Penalty(lam)`."""

    def smoothed(self, prox: str) -> SmoothedRisk: ...


@runtime_checkable
class HasProjectedDual(Protocol):
    """A smooth dual over a domain that it can project onto."""

    #: Whether projections are exact. Pragam only needs them feasible; AGM's dual schemes need them exact.
    exact_projection: bool

    def penalty(self) -> Penalty:
        """Ψ, which is strongly convex."""

    def saddle(self, prox: str) -> Saddle:
        """Pragam asks for "euclidean" unless the problem lists other `proxes`."""


def top_eigenpair(product: Callable[[Array], Array], size: int) -> tuple[float, Array]:
    """The largest eigenvalue of a positive semidefinite operator, rounded up by its residual, and its vector.

    Lanczos iteration replaces the paper's power iteration, which stops below the eigenvalue.
    """
    from scipy.sparse.linalg import LinearOperator, eigsh

    start = np.random.default_rng(0).random(size) + 0.5
    vector = start / math.sqrt(start @ start)
    if size > 1 and product(vector).any():
        operator = LinearOperator((size, size), matvec=product, dtype=np.float64)
        vector = eigsh(operator, k=1, v0=start, ncv=min(size, 8), tol=1e-4)[1][:, 0].copy()
    image = product(vector)
    value = float(vector @ image)
    return value + float(np.linalg.norm(image - value * vector)), vector
