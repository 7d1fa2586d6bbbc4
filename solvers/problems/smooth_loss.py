"""A differentiable loss as the accelerated methods take it."""

from functools import cached_property

from solvers.data import Array
from solvers.problems.loss import Loss
from solvers.problems.smoothing import SmoothedRisk, Tangent, top_eigenpair


class SmoothLoss(SmoothedRisk):
    """A differentiable `Loss`, with the intercept minimised out."""

    def __init__(self, loss: Loss, convexity: float = 0.0) -> None:
        self.loss, self.convexity = loss, convexity
        self._b = 0.0

    def scores(self, w: Array) -> Array:
        return self.loss.X.dot(w)

    def value(self, scores: Array, mu: float) -> float:
        return self.loss.fit(scores, self._b).value

    def tangent(self, scores: Array, mu: float) -> Tangent:
        value, slopes, self._b = self.loss.fit(scores, self._b)
        return Tangent(value, self.loss.X.combine(slopes))

    def curvature(self, mu: float) -> float:
        return self.loss.curvature * self._squared_norm / self.loss.n

    @cached_property
    def _squared_norm(self) -> float:
        X = self.loss.X
        return top_eigenpair(lambda v: X.combine(X.dot(v)), X.d)[0]
