"""Where a step along a path starts: at the last three solutions and their gradients, extrapolated.

The step's error is then of third order in the change of λ, however stale its Hessian is.
"""

import math

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.machine import inlined
from solvers.methods.auto.working_set.risk import Point
from solvers.methods.auto.working_set.selection import WorkingSet


class Prediction:
    def __init__(self, working_set: WorkingSet) -> None:
        self._working_set = working_set
        #: The last few λ, and for each its point and its gradient in every feature.
        self._lams: list[float] = []
        self._solutions: list[Array] = []
        #: The gap that the last predicted step left. The next one's subproblem need not be much better.
        self.gap = 0.0

    def remember(self, lam: float, point: Point, gradient: Array) -> None:
        solution = np.zeros((2, len(gradient)))
        solution[0, self._working_set.whole_rows()], solution[1] = point.x[:, 0], gradient[:, 0]
        self._lams, self._solutions = [*self._lams[-2:], lam], [*self._solutions[-2:], solution]

    def forget(self) -> None:
        self._lams, self._solutions = [], []

    def start(self, lam: float, last: Point) -> Point | None:
        """The last point with its chosen weights predicted, if three solutions are near enough to this λ."""
        if len(self._lams) < 3 or not any(coefficients := extrapolation.py_func([*self._lams, lam], 3)):
            return None
        at, x, gradient = self._working_set.variables.at, last.x.copy(), last.gradient.copy()
        rows = self._working_set.whole_rows(at)
        past = np.array([solution.take(rows, axis=1) for solution in reversed(self._solutions)])
        x[at, 0], gradient[at, 0] = coefficients @ past.swapaxes(0, 1)
        return Point(x, gradient, last.means)


@inlined
def extrapolation(lams: Array, k: int) -> tuple[float, float, float]:
    """Lagrange's coefficients in ln λ for the points k − 1 to k − 3, or zeros if k is too far from them."""
    p = math.log(lams[k - 1] / lams[k])
    q = math.log(lams[k - 2] / lams[k])
    r = math.log(lams[k - 3] / lams[k])
    if not 0 < p < min(q, 0.4) or not q < r:
        return 0.0, 0.0, 0.0
    a, b = q * r / ((p - q) * (p - r)), p * r / ((q - p) * (q - r))
    return (a, b, 1 - a - b) if abs(a) + abs(b) < 12 else (0.0, 0.0, 0.0)
