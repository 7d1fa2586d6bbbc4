"""The bounded sets of agm-2010's examples, each with its projection (Section 5.5)."""

import math

import numpy as np

from solvers.linalg.data import Array
from solvers.regularizers.sets.base import Domain, Point, Subset
from solvers.regularizers.sets.loops import fill_box
from solvers.regularizers.sets.ramps import ramp_root

FEASIBILITY_TOLERANCE = 1e-10  # An average of many points of a set may stray this far out of it, by rounding.


class Box(Domain):
    """0 ≤ αᵢ ≤ capᵢ with d = ½Σ weightᵢ·αᵢ², which is Section 5.6's with weightᵢ = bᵢ²."""

    def __init__(self, cap: float | Array, weights: Array) -> None:
        self.caps, self.weights = cap + np.zeros_like(weights, float), weights
        self.spread = 0.5 * float(self.caps**2 @ weights)
        self._slopes = 1.0 / weights
        self._isotropic = bool((weights == 1.0).all())

    def lift(self, x: Array) -> Point:
        return Point(x, x if self._isotropic else x * self.weights)

    def nearest(self, v: Array) -> Point:
        return self.lift(fill_box(v, v, 0.0, self._slopes, self.caps)[0])

    def prox(self, p: Point) -> float:
        return 0.5 * float(p.x @ p.mirror)

    def divergence(self, p: Point, q: Point) -> float:
        return self.prox(self.lift(p.x - q.x))

    def support(self, v: Array) -> float:
        return float(self.caps @ np.maximum(v, 0.0))


class BalancedBox(Box):
    """The part of the box with ⟨α, y⟩ = 0: the dual domain of the SVM with a bias (Eq. 6 and 64)."""

    def __init__(self, cap: float | Array, weights: Array, y: Array) -> None:
        super().__init__(cap, weights)
        self.y, negative = np.array(y), y < 0
        self._negatives, self._negative_caps = int(negative.sum()), float(self.caps[negative].sum())
        self._widths = self.caps * weights
        self._ramp_offsets = -self._widths * negative
        self._shift, self._uniform = 0.0, bool((self.caps == self.caps[0]).all())
        if self._uniform:
            pairs = min(self._negatives, len(y) - self._negatives)
            heaviest = (np.sort(weights[sign])[::-1][:pairs] for sign in (negative, ~negative))
            self.spread = 0.5 * self.caps[0] ** 2 * float(sum(part.sum() for part in heaviest))

    def nearest(self, v: Array) -> Point:
        """Project by finding the multiplier of the constraint ⟨α, y⟩ = 0.

        As functions of that multiplier, αᵢ for a positive row and cap − αᵢ for a negative row are ramps.
        """
        starts = self._ramp_offsets - self.y * v
        self._shift = ramp_root(starts, self._widths, self._slopes, self._negative_caps, self._shift)
        alpha, total, balance = fill_box(v, self.y, self._shift, self._slopes, self.caps)
        if abs(balance) > 1e-13 * total:  # A huge v loses digits, and a dual bound needs the constraint.
            alpha[self.y * balance > 0] *= max(total - abs(balance), 0.0) / (total + abs(balance))
        return self.lift(alpha)

    def support(self, v: Array) -> float:
        """Eq. 31 of pragam-2009: the least over b of Σ capᵢ·max(0, vᵢ − yᵢb). The best b is a quantile."""
        kinks = self.y * v
        if self._uniform:
            rank = max(len(v) - self._negatives - 1, 0)
            b = np.partition(kinks, rank)[rank]
        else:
            order = np.argsort(kinks)
            passed = np.cumsum(self.caps[order])
            b = kinks[order[np.searchsorted(passed, passed[-1] - self._negative_caps)]]
        return super().support(v - b * self.y)


class Simplex(Subset):
    """The probability simplex with the Euclidean distance from its centre."""

    def __init__(self, size: int) -> None:
        self.centre = np.full(size, 1.0 / size)
        self.spread = 0.5 * (1.0 - 1.0 / size)
        self._ones = np.ones(size)

    def project(self, v: Array) -> Array:
        below = v.max() - v
        alpha = np.maximum(ramp_root(below, self._ones, self._ones, 1.0) - below, 0.0)
        return alpha / alpha.sum()

    def support(self, v: Array) -> float:
        return float(v.max())


class CappedSimplex(Domain):
    """Distributions with no weight above `cap`, and the entropy relative to uniform (Example 5)."""

    def __init__(self, size: int, cap: float = 1.0) -> None:
        self.size, self.cap = size, min(cap, 1.0)
        #: The fewest non-zero weights that a distribution can have under the cap.
        self._min_support = min(math.ceil(1.0 / self.cap - 1e-9), size)
        self._vertex = np.full(self._min_support, self.cap)
        self._vertex[0] = 1.0 - self.cap * (self._min_support - 1)
        self.spread = self.prox(self.lift(self._vertex))
        self._scale = self.cap

    def holds(self, x: Array) -> bool:
        return bool(
            x.min() >= 0.0
            and x.max() <= self.cap * (1 + FEASIBILITY_TOLERANCE)
            and abs(x.sum() - 1.0) <= FEASIBILITY_TOLERANCE
        )

    def lift(self, x: Array) -> Point:
        return Point(x, np.log(np.maximum(x * self.size, 1e-300)))

    def nearest(self, v: Array) -> Point:
        """xᵢ = min(cap, κ·exp vᵢ), a step that the paper needs and does not give."""
        if self._min_support == self.size and self.cap * self.size <= 1.0 + 1e-12:
            return Point(np.full(self.size, 1.0 / self.size), np.zeros(self.size))
        v = v - np.partition(v, -self._min_support)[-self._min_support]
        # v is now relative to its entry of that rank. Entries above 80 are capped, and those below -300
        # vanish.
        weights = np.exp(np.clip(v, -300.0, 80.0))
        if self._min_support == 1:
            self._scale = 1.0 / float(weights.sum())
        else:
            self._scale = ramp_root(np.zeros(self.size), self.cap / weights, weights, 1.0, self._scale)
        mirror = np.minimum(v + math.log(self._scale * self.size), math.log(self.cap * self.size))
        return Point(np.minimum(self._scale * weights, self.cap), mirror)

    def prox(self, p: Point) -> float:
        return float(p.x @ p.mirror)

    def divergence(self, p: Point, q: Point) -> float:
        return float(p.x @ (p.mirror - q.mirror))

    def support(self, v: Array) -> float:
        return float(np.partition(v, -self._min_support)[-self._min_support :] @ self._vertex)


class ElasticBall(Domain):
    """γ‖w‖₁ + ½‖w‖² ≤ radius, with d = ½‖w‖² (Section 5.5.2, whose Eq. 68 and H are misprinted)."""

    def __init__(self, gamma: float, radius: float) -> None:
        self.gamma, self.radius = gamma, radius
        self.spread = 0.5 * (2 * radius / (math.sqrt(gamma**2 + 2 * radius) + gamma)) ** 2

    def holds(self, w: Array) -> bool:
        return self.level(w) <= self.radius * (1 + FEASIBILITY_TOLERANCE)

    def level(self, w: Array) -> float:
        return self.gamma * float(np.abs(w).sum()) + 0.5 * float(w @ w)

    def nearest(self, v: Array) -> Point:
        """Eq. 69, with `scale` for 1 + λ."""
        if self.level(v) <= self.radius:
            return Point(v, v)
        scale = self._multiplier(np.abs(v) + self.gamma)
        w = np.sign(v) * np.maximum(np.abs(v) - (scale - 1.0) * self.gamma, 0.0) / scale
        w *= self.radius / max(self.level(w), self.radius)  # Rounding must not leave it outside.
        return Point(w, w)

    def support(self, v: Array) -> float:
        """Compute it by Lagrangian duality, so that an inexact multiplier still keeps bounds valid."""
        if not v.any():
            return 0.0
        scale = self._multiplier(np.abs(v))
        excess = np.maximum(np.abs(v) - scale * self.gamma, 0.0)
        return scale * self.radius + float(excess @ excess) / (2 * scale)

    def _multiplier(self, sizes: Array) -> float:
        """The s with Σ max(0, sizeᵢ² − γ²s²) = 2·radius·s².

        Solving it with the terms that are left gives an s that is too small, and shows more terms to be 0.
        """
        while True:
            scale = math.sqrt(float(sizes @ sizes) / (2 * self.radius + len(sizes) * self.gamma**2))
            kept = sizes[sizes > scale * self.gamma]
            if len(kept) in (0, len(sizes)):
                return scale
            sizes = kept
