"""Multinomial logistic regression."""

import math
from dataclasses import dataclass

import numpy as np

from solvers.linalg.blocks import LANES, padded
from solvers.linalg.data import Array
from solvers.linalg.elementary import exp_negative, log1p_positive, log_positive
from solvers.linalg.registers import load, store, vector_of
from solvers.linalg.storage import frozen
from solvers.losses.base import Derivatives
from solvers.losses.block_function import FIRST, LABEL, SECOND, VALUE, block_function
from solvers.losses.row_function import RowFunction, row_function
from solvers.losses.simplex import SimplexLoss
from solvers.runtime.compiled import kernel, vector_kernel


@dataclass(frozen=True, kw_only=True)
class Softmax(SimplexLoss):
    """ln Σₖ exp(fₖ) − f_y."""

    link = "logit"
    curvature = 0.5

    def evaluate(self, scores: Array, y: Array) -> tuple[Array, Array]:
        """The likeliest class is left out of the sum, so that a loss near 0 keeps its digits."""
        y = frozen(y)
        odds = _minus_row_maxima(np.ascontiguousarray(scores))
        others, deficits = _to_duals(np.exp(odds, out=odds), scores, y)
        return np.log1p(others) + deficits, odds

    def conjugate(self, a: Array, y: Array) -> Array:
        rows, others = np.arange(len(y)), np.maximum(a, 0.0)
        wrong = np.minimum(-a[rows, y], 1 - 2**-53)
        return np.einsum("ik,ik->i", others, np.log(others + 1e-300)) + (1 - wrong) * np.log1p(-wrong)

    def smoothed(self, scores: Array, y: Array, shift: Array | float = 0.0, mu: float = 0.0) -> Derivatives:
        p = _minus_row_maxima(scores + shift)
        a = _to_probabilities(np.exp(p, out=p), frozen(y))
        return Derivatives(a, p, p)

    def row_function(self) -> RowFunction:
        return row_function(_step)

    def block_function(self) -> RowFunction:
        return block_function(_block)

    def first_intercept(self, y: Array, weights: Array) -> Array:
        return np.log(np.bincount(y, weights))


@kernel
def _block(block: Array, count: int, stride: int, outputs: int, _parameters: Array) -> None:
    """A row's value goes with its first class, and its probabilities stand for its second derivatives.

    The labels are overwritten by the logarithms, which are vectorised only if they lie side by side.
    """
    width, values, slopes, odds = padded(outputs), VALUE * stride, FIRST * stride, SECOND * stride
    for row in range(0, count, width):
        tops, true = load(block, row, LANES), row + int(block[LABEL * stride + row])
        for k in range(row + LANES, row + width, LANES):
            tops = max(tops, load(block, k, LANES))
        top = max(tops)
        for k in range(row, row + width, LANES):
            store(block, odds + k, load(block, k, LANES) - top)
        block[values + row] = top - block[true]
    for k in range(count):
        block[odds + k] = exp_negative(block[odds + k])
    for row in range(0, count, width):  # The true class is set aside, so that a loss near 0 keeps its digits.
        true = row + int(block[LABEL * stride + row])
        block[slopes + row], block[odds + true] = block[odds + true], 0.0
    for r, row in enumerate(range(0, count, width)):
        own, others, true = block[slopes + row], vector_of(0.0, LANES), row + int(block[LABEL * stride + row])
        for k in range(row, row + width, LANES):
            others = others + load(block, odds + k, LANES)
        wrong = sum(others)
        block[LABEL * stride + r], scale = wrong + (own - 1.0), 1.0 / (wrong + own)
        for k in range(row, row + width, LANES):
            p = load(block, odds + k, LANES) * scale
            store(block, odds + k, p)
            store(block, slopes + k, p)
        block[slopes + true], block[odds + true] = -wrong * scale, own * scale
    for r in range(count // width):
        block[LABEL * stride + r] = log1p_positive(block[LABEL * stride + r])
    for r in range(count // width):
        block[values + r * width] += block[LABEL * stride + r]


@kernel
def _minus_row_maxima(scores: Array) -> Array:
    """Subtract each row's maximum. NumPy is slow at that, but exponentiates the result faster than numba."""
    out = np.empty(scores.shape)
    for i in range(len(scores)):
        top = scores[i, 0]
        for k in range(scores.shape[1]):
            top = max(top, scores[i, k])
        for k in range(scores.shape[1]):
            out[i, k] = scores[i, k] - top
    return out


@kernel
def _to_duals(odds: Array, scores: Array, y: Array) -> tuple[Array, Array]:
    """Turn the odds into dual variables, in place.

    It returns each row's sum of odds without the top class, and how far the true class's score is below the
    top.
    """
    others, deficits = np.empty(len(y)), np.empty(len(y))
    for i in range(len(y)):
        own, top, wrong = odds[i, y[i]], scores[i, 0], 0.0
        odds[i, y[i]] = 0.0
        for k in range(odds.shape[1]):
            wrong, top = wrong + odds[i, k], max(top, scores[i, k])
        others[i], deficits[i], scale = wrong + (own - 1.0), top - scores[i, y[i]], 1.0 / (wrong + own)
        for k in range(odds.shape[1]):
            odds[i, k] *= scale
        odds[i, y[i]] = -wrong * scale
    return others, deficits


@kernel
def _to_probabilities(odds: Array, y: Array) -> Array:
    """Overwrites the odds, and returns the dual variables."""
    a = np.empty(odds.shape)
    for i in range(len(y)):
        wrong = 0.0
        for k in range(odds.shape[1]):
            wrong += odds[i, k] * (k != y[i])
        scale = 1.0 / (wrong + odds[i, y[i]])
        for k in range(odds.shape[1]):
            a[i, k] = odds[i, k] = odds[i, k] * scale
        a[i, y[i]] = -wrong * scale
    return a


@vector_kernel
def _step(scores: Array, duals: Array, outputs: int, y: float, mu: float, _parameters: Array) -> None:
    """Move the dual variables towards the derivative, by the step that l*'s strong convexity proves best.

    This is option III of Shalev-Shwartz and Zhang (2016, Figure 1).
    """
    top, total = scores[0], 0.0
    for k in range(outputs):
        top = max(top, scores[k])
    for k in range(outputs):
        total += exp_negative(scores[k] - top)
    top += math.log(total)
    step, divergence, distance = 1.0, 0.0, 0.0
    if mu > 0.0:
        for k in range(outputs):
            old = duals[k] + (k == y)
            distance += (exp_negative(scores[k] - top) - old) ** 2
            divergence += old * (log_positive(old) + top - scores[k]) if old > 1e-300 else 0.0
        step = min((max(divergence / (distance + 1e-300), 1.0) + 1.0) / (2.0 + mu), 1.0)
    for k in range(outputs):
        slope = exp_negative(scores[k] - top) - (k == y)
        duals[k] = slope if step == 1.0 else duals[k] + step * (slope - duals[k])
