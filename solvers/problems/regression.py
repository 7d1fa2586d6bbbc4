"""Regression losses."""

import math

import numpy as np

from solvers.data import Array, Data
from solvers.errors import InputError
from solvers.problems.loss import Fit, Loss
from solvers.problems.regularizers import RegularizerName


class LeastSquares(Loss):
    """R = mean of ½(fᵢ − yᵢ)²."""

    task = "regression"
    risk_floor = 0.0
    smooth = True
    curvature = 1.0

    def loss(self, scores: Array) -> tuple[float, Array]:
        residuals = scores - self.y
        return residuals @ residuals / (2 * self.n), residuals / self.n

    def best_intercept(self, scores: Array, guess: float) -> Fit:
        b = float(np.mean(self.y - scores))
        return Fit(*self.loss(scores + b), b)


class EpsilonInsensitive(Loss):
    """R = mean of max(0, |fᵢ − yᵢ| − ε), as in support vector regression. ε = 0 is the absolute loss."""

    task = "regression"
    risk_floor = 0.0

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        epsilon: float = 0.1,
        intercept: bool = False,
        regularizer: RegularizerName = "l2",
        p: float | None = None,
    ) -> None:
        super().__init__(data, lam, intercept=intercept, regularizer=regularizer, p=p)
        if not 0 <= epsilon < math.inf:
            raise InputError(f"epsilon must be a finite number that is not negative, not {epsilon}")
        self.epsilon = epsilon

    def loss(self, scores: Array) -> tuple[float, Array]:
        residuals = scores - self.y
        excess = np.maximum(np.abs(residuals) - self.epsilon, 0.0)
        return excess.mean(), np.sign(residuals) * (excess > 0) / self.n
