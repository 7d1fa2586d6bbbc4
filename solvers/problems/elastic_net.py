"""Least squares with the elastic net, as a penalty or as a constraint (agm-2010, Example 6)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from solvers.data import Array, Data
from solvers.errors import InputError
from solvers.linalg.gram import add_gram
from solvers.problems.abilities import HasRisk
from solvers.problems.loss import Fit, Loss
from solvers.problems.model import Iterate
from solvers.problems.regularizers import Product
from solvers.problems.smooth_loss import SmoothLoss
from solvers.regularizers.penalty import Penalty
from solvers.regularizers.sets.bounded import ElasticBall

# With at most this many features, the risk's own strong convexity is worth computing.
GRAM_FEATURES = 256


@dataclass
class ElasticRegularizer:
    """Ω(w) = γ‖w‖₁ + ½‖w‖²."""

    gamma: float

    def value(self, w: Array) -> float:
        return Penalty(1.0, l1=self.gamma).value(w)

    def conjugate(self, v: Array) -> tuple[float, Array]:
        return Penalty(1.0, l1=self.gamma).conjugate(v)

    def conjugate_hessian(self, v: Array) -> Product:
        active = np.abs(v) >= self.gamma
        return lambda u: u * active


class ElasticNet(Loss):
    """J(w) = λ(γ‖w‖₁ + ½‖w‖²) + mean of (yᵢ − ⟨w, xᵢ⟩ − b)², which is Eq. 52 if there is no intercept.

    With a `radius`, λ is not used: J is the mean alone, subject to γ‖w‖₁ + ½‖w‖² ≤ radius.
    """

    task = "regression"
    risk_floor = 0.0
    smooth = True
    curvature = 2.0
    proxes: tuple[str, ...] = ()

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        gamma: float = 1.0,
        radius: float | None = None,
        intercept: bool = False,
    ) -> None:
        super().__init__(data, lam, intercept=intercept)
        if not 0.0 <= gamma < math.inf:
            raise InputError(
                f"gamma, the weight of the L1 norm, must be finite and not negative, not {gamma}"
            )
        if radius is not None and not 0.0 < radius < math.inf:
            raise InputError(f"radius must be positive and finite, not {radius}")
        self.gamma, self.may_vanish = gamma, radius is not None
        self.ball = None if radius is None else ElasticBall(gamma, radius)
        self.regularizer = ElasticRegularizer(gamma)

    def loss(self, scores: Array) -> tuple[float, Array]:
        errors = scores - self.y
        return float(errors @ errors) / self.n, errors * (2 / self.n)

    def fit(self, scores: Array, guess: float = 0.0) -> Fit:
        b = float(np.mean(self.y - scores)) if self.intercept else 0.0
        return Fit(*self.loss(scores + b), b)

    def objective(self, w: Array, b: float | None = None) -> float:
        if self.ball and not self.ball.holds(w):
            return math.inf
        scores = self.X.dot(w)
        risk = self.loss(scores + b)[0] if b is not None and self.intercept else self.fit(scores).value
        return self.penalty().value(w) + risk

    def flatten(self, w0: Array) -> Array:
        """A warm start from outside the constraint is projected onto it."""
        return self.ball.nearest(w0.ravel()).x if self.ball else w0.ravel()

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        return super().measure(point, test) | {"nonzeros": float(np.count_nonzero(point.w))}

    def lacks(self) -> Mapping[type, str]:
        if self.ball:
            return {**super().lacks(), HasRisk: "it needs a strongly convex penalty, not a constraint"}
        return super().lacks()

    def penalty(self) -> Penalty:
        return Penalty(0.0, self.ball) if self.ball else Penalty(self.lam, l1=self.lam * self.gamma)

    def smoothed(self, prox: str) -> SmoothLoss:
        return SmoothLoss(self, self._least_curvature())

    def gram(self) -> Array:
        """XᵀX, for centred features if there is an intercept."""
        X = self.X
        gram = np.zeros((X.d, X.d))
        add_gram(X, np.ones(X.n), np.arange(X.n), gram)
        gram = np.tril(gram) + np.tril(gram, -1).T
        return gram - np.outer(self.sums, self.sums / X.n)

    @cached_property
    def sums(self) -> Array:
        """The sum of each feature if there is an intercept, and otherwise 0."""
        return self.X.combine(np.ones(self.n)) if self.intercept else np.zeros(self.X.d)

    def _least_curvature(self) -> float:
        """λ₁: the least eigenvalue of the risk's Hessian, less what rounding may have added."""
        if self.X.d > min(GRAM_FEATURES, self.n):
            return 0.0
        gram = self.gram()
        rounding = 1e-10 * float(gram.trace() + self.sums @ self.sums / self.n)
        return 2 * max(float(np.linalg.eigvalsh(gram)[0]) - rounding, 0.0) / self.n
