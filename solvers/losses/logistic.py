"""Logistic regression: the exponential-family risk of bmrm-2007, Section 3.4, for two classes."""

import math
from dataclasses import dataclass

import numpy as np

from solvers.linalg.data import Array
from solvers.linalg.elementary import exp_negative, log1p_unit
from solvers.losses.base import Derivatives, RowLoss
from solvers.losses.block_function import FIRST, LABEL, SECOND, VALUE, block_function
from solvers.losses.row_function import RowFunction, row_function
from solvers.runtime.compiled import kernel

_TINY = np.finfo(np.float64).tiny


@dataclass(frozen=True, kw_only=True)
class Logistic(RowLoss):
    """ln(1 + exp(−yf)). A dual variable is −y times a probability: at the optimum, the other label's."""

    link = "logit"
    curvature = 0.25

    def evaluate(self, scores: Array, y: Array) -> tuple[Array, Array]:
        margins = y * scores
        odds = np.exp(-np.abs(margins))  # Those of the less likely label, which cannot overflow.
        values = np.log1p(odds)
        values -= np.minimum(margins, 0.0)
        return values, np.maximum(odds, margins < 0) / (-1 - odds) * y

    def conjugate(self, a: Array, y: Array) -> Array:
        p = np.abs(a)
        return p * np.log(p + _TINY) + (1 - p) * np.log1p(-np.minimum(p, 1 - 2**-53))

    def clipped(self, a: Array, y: Array) -> Array:
        return -y * np.clip(-y * a, 0.0, 1.0)

    def smoothed(self, scores: Array, y: Array, shift: Array | float = 0.0, mu: float = 0.0) -> Derivatives:
        margins = y * (scores + shift)
        odds = np.exp(-np.abs(margins))
        likelier = 1 / (1 + odds)
        return Derivatives(np.maximum(odds, margins < 0) * likelier * -y, odds * likelier * likelier)

    def row_function(self) -> RowFunction:
        return row_function(_step)

    def block_function(self) -> RowFunction:
        return block_function(_block)

    def first_intercept(self, y: Array, weights: Array) -> Array:
        return np.log(np.atleast_1d((weights @ (1 + y)) / (weights @ (1 - y))))


@kernel
def _block(block: Array, count: int, stride: int, _outputs: int, _parameters: Array) -> None:
    for i in range(count):
        y = block[LABEL * stride + i]
        margin = y * block[i]
        odds = exp_negative(-abs(margin))
        likelier = 1.0 / (1.0 + odds)
        block[VALUE * stride + i] = log1p_unit(odds) + (-margin if margin < 0.0 else 0.0)
        block[FIRST * stride + i] = -y * likelier * (1.0 if margin < 0.0 else odds)
        block[SECOND * stride + i] = odds * likelier * likelier


@kernel
def _step(scores: Array, duals: Array, _outputs: int, y: float, mu: float, _parameters: Array) -> None:
    """The log-odds t of the new probability solve t + μ·(σ(t) − old) + yf = 0.

    The left side is convex below 0 and concave above, so Newton's method converges from between 0 and the
    root. Once it is close, the last step is taken in σ itself, which saves an exponential.
    """
    t, old = -y * scores[0], -y * duals[0]
    goal = t + mu * old
    for _ in range(100):
        p = 1.0 / (1.0 + math.exp(-t))
        slope = p * (1.0 - p)
        change = (goal - t - mu * p) / (1.0 + mu * slope)
        if abs(change) < 0.01:
            p += slope * change
            break
        t = 0.0 if t * (t + change) < 0.0 else t + change
    duals[0] = -y * p
