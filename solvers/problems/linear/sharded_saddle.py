"""The dual of a sum of hinges, whose variables stay in the shards with their rows."""

from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.shards.array import by_rows, linear_image
from solvers.linalg.shards.search import least_root
from solvers.problems.linear.saddle import BoxSaddle
from solvers.regularizers.sets.base import Point
from solvers.regularizers.sets.bounded import Box


class ShardedSaddle(BoxSaddle):
    def scores(self, w: Array) -> Any:
        return linear_image(super().scores, w)

    def adjoint(self, alpha: Array) -> Array:
        return self.X.combine(by_rows(per_row, alpha * self.hinges.signs, self.weights))

    def new_domain(self) -> Box:
        caps, weights = self.hinges.slopes, np.tile(self.weights, self.copies)
        return (
            ShardedBalancedBox(caps, weights, -self.hinges.signs)
            if self.intercept
            else ShardedBox(caps, weights)
        )


class ShardedBox(Box):
    def nearest(self, v: Array) -> Point:
        return self.lift(np.clip(v * self._slopes, 0.0, self.caps))


class ShardedBalancedBox(ShardedBox):
    """As `BalancedBox`, the part of the box with ⟨α, y⟩ = 0."""

    def __init__(self, caps: Array, weights: Array, y: Array) -> None:
        super().__init__(caps, weights)
        self.y, self._negative_caps = y, float(caps @ (y < 0))
        if self._isotropic and not np.ptp(caps):  # No more α of one sign are at their cap than of the other.
            self.spread = caps.max() * min(self._negative_caps, caps.sum() - self._negative_caps)

    def nearest(self, v: Array) -> Point:
        """⟨α, y⟩ rises with the multiplier of the constraint, and is piecewise linear in it."""
        from scipy.optimize import brentq

        def at(shift: float) -> Array:
            return np.clip((v + shift * self.y) * self._slopes, 0.0, self.caps)

        width = float((self.caps * self.weights).max())
        far = 2 * (float(np.abs(v).max()) + width)
        alpha = at(brentq(lambda shift: self.y @ at(shift), -far, far, xtol=1e-16 * width, disp=False))
        total, balance = float(alpha.sum()), float(self.y @ alpha)
        factor = max(total - abs(balance), 0.0) / (total + abs(balance) or 1.0)
        return self.lift(alpha * np.where(self.y * balance > 0, factor, 1.0))

    def support(self, v: Array) -> float:
        b = least_root(self._negative_caps - float(self.caps.sum()), 0.0, self.y * v, self.caps)
        return super().support(v - b * self.y)


def per_hinge(values: Array, hinges: Array) -> Array:
    """Each row's value, for each of its one or two hinges."""
    return values if len(values) == len(hinges) else np.tile(values, 2)


def per_row(values: Array, rows: Array) -> Array:
    """The sum over each row's hinges."""
    return values if len(values) == len(rows) else values[: len(rows)] + values[len(rows) :]
