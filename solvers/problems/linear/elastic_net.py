"""Least squares with the elastic net, as a penalty or as a constraint (agm-2010, Example 6)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from solvers.linalg.data import Array, Data
from solvers.linalg.gram import add_gram
from solvers.linalg.matrix import Matrix
from solvers.linalg.shards.array import summed
from solvers.losses.least_squares import LeastSquares
from solvers.losses.piecewise import DualForm
from solvers.problems.abilities import HasRisk
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.smooth_risk import SmoothRisk
from solvers.problems.model import Iterate
from solvers.regularizers.penalty import Penalty
from solvers.regularizers.sets.bounded import ElasticBall
from solvers.runtime.errors import InputError

# With at most this many features, the risk's own strong convexity is worth computing.
GRAM_FEATURES = 256


@dataclass(frozen=True, kw_only=True)
class SquaredError(LeastSquares):
    """(f − y)², without the half."""

    form = DualForm(-math.inf, math.inf, kappa=0.5)


class ElasticNet(Composite):
    """J(w) = λ(γ‖w‖₁ + ½‖w‖²) + mean of (yᵢ − ⟨w, xᵢ⟩ − b)², which is Eq. 52 if there is no intercept.

    With a `radius`, λ is not used: J is the mean alone, subject to γ‖w‖₁ + ½‖w‖² ≤ radius.
    """

    task = "regression"
    loss_type = SquaredError

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        gamma: float = 1.0,
        radius: float | None = None,
        intercept: bool = False,
    ) -> None:
        if not 0.0 <= gamma < math.inf:
            raise InputError(
                f"gamma, the weight of the L1 norm, must be finite and not negative, not {gamma}"
            )
        if radius is not None and not 0.0 < radius < math.inf:
            raise InputError(f"radius must be positive and finite, not {radius}")
        self.gamma, self.ball = gamma, None if radius is None else ElasticBall(gamma, radius)
        self.may_vanish = radius is not None
        penalty = Penalty(0.0, self.ball) if self.ball else Penalty(1.0, weight=gamma)
        super().__init__(data, lam, intercept=intercept, regularizer=penalty)

    def regularization(self, w: Array) -> float:
        return math.inf if self.ball and not self.ball.holds(w) else super().regularization(w)

    def flatten(self, w0: Array) -> Array:
        """A warm start from outside the constraint is projected onto it."""
        return self.ball.nearest(super().flatten(w0)).x if self.ball else super().flatten(w0)

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        return super().measure(point, test) | {"nonzeros": float(np.count_nonzero(point.w))}

    def lacks(self) -> Mapping[type, str]:
        if self.ball:
            return {**super().lacks(), HasRisk: "it needs a strongly convex penalty, not a constraint"}
        return super().lacks()

    def smoothed_risk(self, prox: str) -> SmoothRisk:
        return SmoothRisk(self, self.risk_floor, self._least_curvature())

    def _least_curvature(self) -> float:
        """λ₁: the least eigenvalue of the risk's Hessian, less what rounding may have added."""
        X = self.X
        if not 0 < X.d <= min(GRAM_FEATURES, self.n):
            return 0.0
        gram = summed(_gram, X, self.row_weights)
        means = X.combine(self.row_weights) if self.intercept else np.zeros(X.d)
        return 2 * max(
            float(np.linalg.eigvalsh(gram - np.outer(means, means))[0] - 1e-10 * gram.trace()), 0.0
        )


def _gram(X: Matrix, weights: Array) -> Array:
    add_gram(X, weights, np.arange(X.n), gram := np.zeros((X.d, X.d)))
    return gram
