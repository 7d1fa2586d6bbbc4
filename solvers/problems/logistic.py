"""Logistic regression: the exponential-family risk of bmrm-2007, Section 3.4, for two classes."""

import numpy as np

from solvers.data import Array
from solvers.problems.loss import Loss


class Logistic(Loss):
    """R = mean of ln(1 + exp(−yᵢfᵢ))."""

    risk_floor = 0.0
    smooth = True
    curvature = 0.25

    def loss(self, scores: Array) -> tuple[float, Array]:
        margins = self.y * scores
        tails = np.exp(-np.abs(margins))
        value = np.log1p(tails).sum() - np.minimum(margins, 0.0).sum()
        wrong = np.maximum(tails, margins < 0) / (1 + tails)  # The probability of the other label.
        return value / self.n, wrong * self.y / -self.n
