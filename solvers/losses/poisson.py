"""Poisson regression: the exponential-family risk for counts, with the logarithm as its link."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from solvers.linalg.data import Array
from solvers.linalg.elementary import exp_and_expm1, log_positive
from solvers.linalg.rounding import error
from solvers.losses.base import Derivatives, RowLoss
from solvers.losses.block_function import FIRST, LABEL, SECOND, VALUE, block_function
from solvers.losses.row_function import RowFunction, row_function
from solvers.runtime.compiled import kernel

#: Where the mean is over e to this power times the count, the loss goes on as its tangent. So a wild trial
#: step overflows nothing, and a lower bound is still one on the true loss.
LARGEST_POWER = 200.0
_TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True, kw_only=True)
class Poisson(RowLoss):
    """exp(f) − yf, less its least value y − y·ln y. That is half of the deviance, and is never negative.

    With u = f − ln y it is y·(eᵘ − 1 − u), which keeps its digits however large the counts are.
    """

    task = "regression"
    link = "log"
    smooth = True
    curvature = math.inf

    def evaluate(self, scores: Array, y: Array) -> tuple[Array, Array]:
        units = np.where(y > _TINY, y, 1.0)
        u = scores - np.log(units)
        capped = np.minimum(u, LARGEST_POWER)
        slopes = np.where(y > _TINY, y * np.expm1(capped), np.exp(capped))
        return slopes * (1 + (u - capped)) - y * capped, slopes

    def conjugate(self, a: Array, y: Array) -> Array:
        """μ·ln μ − a − y·ln y for the mean μ = y + a, rounded up. Its second form is for a mean near y."""
        near = np.abs(a) < y
        units, means = np.where(near, y, 1.0), y + a
        first = np.where(near, means * np.log1p(a * near / units), special.xlogy(means, means))
        second = np.where(near, a * np.log(units), -special.xlogy(y, y))
        return np.asarray(first + second - a + error(np.abs(first) + np.abs(second) + np.abs(a)))

    def clipped(self, a: Array, y: Array) -> Array:
        return np.asarray(np.maximum(a, -y))

    def smoothed(self, scores: Array, y: Array, shift: Array | float = 0.0, mu: float = 0.0) -> Derivatives:
        slopes = self.evaluate(scores + shift, y)[1]
        return Derivatives(slopes, np.maximum(slopes + y, error(y)))

    def row_function(self) -> RowFunction:
        return row_function(_step)

    def block_function(self) -> RowFunction:
        return block_function(_block)

    def first_intercept(self, y: Array, weights: Array) -> Array:
        return np.log(np.atleast_1d(weights @ y))

    def best_intercept(self, scores: Array, y: Array, weights: Array) -> float:
        top = float(scores.max())
        return float(np.log((weights @ y) / (weights @ np.exp(scores - top)))) - top


@kernel
def _block(block: Array, count: int, stride: int, _outputs: int, _parameters: Array) -> None:
    """It takes two loops, since the processor has too few registers for both series at once."""
    for i in range(count):
        y = block[LABEL * stride + i]
        block[VALUE * stride + i] = block[i] - log_positive(y if y > _TINY else 1.0)
    for i in range(count):
        y, u = block[LABEL * stride + i], block[VALUE * stride + i]
        capped = LARGEST_POWER if u > LARGEST_POWER else u
        ratio, excess = exp_and_expm1(capped)
        slope = y * excess if y > _TINY else ratio
        block[VALUE * stride + i] = slope * (1.0 + (u - capped)) - y * capped
        block[FIRST * stride + i] = slope
        block[SECOND * stride + i] = y * ratio if y > _TINY else ratio


@kernel
def _step(scores: Array, duals: Array, _outputs: int, y: float, mu: float, _parameters: Array) -> None:
    """The logarithm t of the new mean solves t + μ·(eᵗ − old) = f, where old is the last mean.

    The left side is convex, so Newton's method converges from any t above the root.
    """
    t = goal = scores[0] + mu * (y + duals[0])
    if mu > 0.0:
        t = min(t, math.log(max(goal / mu, 1.0)))
        for _ in range(100):
            term = mu * math.exp(t)
            change = (t + term - goal) / (1.0 + term)
            t -= change
            if change < 1e-6:
                break
    duals[0] = math.exp(min(t, LARGEST_POWER)) - y
