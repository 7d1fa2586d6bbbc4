"""Least squares from the data's second moments, which serve every step and every λ after one pass."""

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.gram import add_gram
from solvers.methods.auto.working_set.passes import SLOPE_SIZE
from solvers.methods.auto.working_set.risk import Point, Risk


class Moments:
    """The moments of (x, 1) and of the residuals at the risk's origin, which are usually centred."""

    def __init__(self, risk: Risk, curvature: float) -> None:
        d, self.origin, self.curvature = risk.d, risk.origin, curvature
        if (lower := risk.gram) is None:
            add_gram(risk.X, risk.weights, np.arange(risk.n), square := np.zeros((d, d)))
            lower = np.block([[np.tril(square), np.zeros((d, 1))], [risk.columns.means, 1.0]])
        self.hessian = curvature * (lower + lower.T)
        self.hessian.flat[:: d + 2] /= 2
        self._sizes = np.sqrt(curvature * self.hessian.diagonal())
        self._first_size = self.origin.means[SLOPE_SIZE]

    @staticmethod
    def work(risk: Risk) -> float:
        """That of summing them, in the units of `Costs`."""
        if risk.gram is not None:
            return 0.0
        return risk.n * min((risk.entries / risk.n + 2) ** 2 / 2, risk.d**2 / 50 + 2 * risk.d)

    def at(self, x: Array) -> Point:
        origin, move = self.origin, x - self.origin.x
        gradient = self.hessian @ move + origin.gradient
        risk = origin.means[0] + np.vecdot(move.T, (gradient + origin.gradient).T) / 2
        offset = risk - np.vecdot(x.T, gradient.T)
        sizes = self._sizes @ np.abs(move) + self._first_size
        magnitude = 2 * sizes * (sizes / self.curvature + abs(origin.x[-1]))
        return Point(x, gradient, np.array([risk, offset, magnitude, 2 * self.curvature * risk, sizes]))
