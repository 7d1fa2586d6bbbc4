"""Multinomial logistic regression."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from solvers.compiled import kernel
from solvers.data import Array
from solvers.losses.base import Derivatives
from solvers.losses.row_function import RowFunction, row_function
from solvers.losses.simplex import SimplexLoss, dual_of


@dataclass(frozen=True, kw_only=True)
class Softmax(SimplexLoss):
    """ln Σₖ exp(fₖ) − f_y."""

    curvature = 0.5

    def evaluate(self, scores: Array, y: Array) -> tuple[Array, Array]:
        """The likeliest class is left out of the sum, so that a loss near 0 keeps its digits."""
        rows, top = np.arange(len(y)), scores.argmax(axis=1)
        below = scores - scores[rows, top][:, None]
        odds = np.exp(below)
        odds[rows, top] = 0.0
        others = odds.sum(axis=1)
        odds[rows, top] = 1.0
        odds /= (1.0 + others)[:, None]
        return np.log1p(others) - below[rows, y], dual_of(odds, y)

    def conjugate(self, a: Array, y: Array) -> Array:
        rows, others = np.arange(len(y)), np.maximum(a, 0.0)
        wrong = np.minimum(-a[rows, y], 1 - 2**-53)
        return xlogy(others, others).sum(axis=1) + (1 - wrong) * np.log1p(-wrong)

    def smoothed(self, scores: Array, y: Array, shift: Array | float = 0.0, mu: float = 0.0) -> Derivatives:
        p = scores + shift
        p -= p.max(axis=1, keepdims=True)
        np.exp(p, out=p)
        p /= p.sum(axis=1, keepdims=True)
        return Derivatives(dual_of(p.copy(), y), p, p)

    def row_function(self) -> RowFunction:
        return row_function(_step)


@kernel
def _step(scores: Array, duals: Array, outputs: int, y: float, mu: float, _parameters: Array) -> None:
    """A move towards the derivative, as far as l*'s strong convexity proves best.

    This is option III of Shalev-Shwartz and Zhang (2016, Figure 1).
    """
    top, total = scores[0], 0.0
    for k in range(outputs):
        top = max(top, scores[k])
    for k in range(outputs):
        total += math.exp(scores[k] - top)
    top += math.log(total)
    share, divergence, distance = 1.0, 0.0, 0.0
    if mu > 0.0:
        for k in range(outputs):
            old = duals[k] + (k == y)
            distance += (math.exp(scores[k] - top) - old) ** 2
            divergence += old * (math.log(old) + top - scores[k]) if old > 0.0 else 0.0
        share = min((max(divergence / (distance + 1e-300), 1.0) + 1.0) / (2.0 + mu), 1.0)
    for k in range(outputs):
        slope = math.exp(scores[k] - top) - (k == y)
        duals[k] = slope if share == 1.0 else duals[k] + share * (slope - duals[k])
