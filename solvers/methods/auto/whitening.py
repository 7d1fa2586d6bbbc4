"""A ridge problem restated so that no direction of the data is outsize, for dual ascent.

A step of ascent is inversely proportional to its row's squared length, so a few raw columns would leave no
step for the others. The filled columns are centred and rotated to their principal axes, which a ridge does
not mind. Then every long axis or column is shortened, and its ridge gets a factor below 1. The optimum and
the dual variables stay the same, and the rounds make up what the ridge has lost with a proximal term.
"""

import math
from typing import TypeAlias

import numpy as np
from scipy import sparse

from solvers.driver.method import Iterate
from solvers.linalg.cholesky import factorise
from solvers.linalg.columns import Part, column_squares, submatrix
from solvers.linalg.data import Array, dense
from solvers.problems.linear.composite import Composite
from solvers.problems.multiclass.labels import LabelHinge

Linear: TypeAlias = Composite | LabelHinge

#: An axis is shortened to about this share of a row's squared length, but not below this multiple of λn.
#: Beyond either, the proximal term would be stronger than the rounds want it, and they cannot weaken it.
SHARE, FLOOR = 0.03, 0.5
GAIN = 3  # The copy repays where it makes a typical feature's steps so many times as long.
SAMPLED_ROWS = 100
FILLED = 0.5  # A column is filled if it has entries in this share of the rows.
MOST_AXES = 1000  # Finding so many takes a third of a second.
OUTSIZE = 0.01  # Below this factor, an axis costs the bound more than further rounds would soon repair.


def shortening(squares: Array, floor: float) -> Array:
    """Factors that leave none of these much over its `SHARE` of their sum, unless it is under the floor."""
    cap, last = float(squares.sum()) + floor, math.inf
    while cap < 0.9 * last:
        cap, last = max(SHARE * cap * float(np.sum(squares / (cap + squares))), floor), cap
    return np.asarray(cap / (cap + squares))


def _factors(problem: Linear, squares: Array) -> Array:
    return shortening(squares, FLOOR * problem.scaled_regularizer().strength * problem.n)


def sampled(problem: Linear) -> tuple[Array, Array, Array]:
    """From a sample of the rows, each column's mean and mean square, and whether it is filled."""
    X, step = problem.X.source, problem.n // SAMPLED_ROWS + 1
    sample, n = X[::step], math.ceil(problem.n / step)
    if isinstance(sample, np.ndarray):
        sums = [a.sum(axis=0) for a in (sample, sample**2, sample != 0)]
    else:
        sums = [np.bincount(sample.indices, a, problem.X.d) for a in (sample.data, sample.data**2, None)]
    means, squares, counts = sums
    return means / n, squares / n, counts > FILLED * n


def repays(problem: Linear) -> bool:
    """The filled columns' mean counts as an axis, and so does whatever the sample of rows has missed."""
    means, squares, is_filled = sampled(problem)
    common, missed = (means * is_filled) ** 2, problem.X.squared_norms.mean() - squares.sum()
    squares = np.append([common.sum(), missed], (squares - common)[squares > 0]).clip(0.0)
    factors = _factors(problem, squares)
    return bool(squares.sum() * np.sort(factors)[len(factors) // 2] > GAIN * (squares @ factors))


class Whitening:
    """`X` has the axes of the `filled` columns, and then the `others`. Their ridges have the `factors`."""

    def __init__(self, problem: Linear) -> None:
        X, n, intercept = problem.X, problem.n, getattr(problem, "intercept", False)
        squares, is_filled = column_squares(X, shares := np.full(n, 1 / n)), sampled(problem)[2]
        is_filled[np.argsort(-squares * is_filled)[min(MOST_AXES, n) :]] = False
        self.filled, self.others = np.flatnonzero(is_filled), np.flatnonzero(~is_filled)
        Z, m = dense(submatrix(X, self.filled).source), len(self.filled)
        self.centre = intercept * shares @ Z
        Z -= self.centre
        # The factor's singular values keep digits that the Gram matrix's eigenvalues would lose.
        self.axes, lengths, _ = np.linalg.svd(np.tril(factorise(Z.T @ Z / n, np.full(m, 1e-300))))
        self.factors = _factors(problem, np.append(lengths**2, squares[self.others]))
        self.scales = np.sqrt(self.factors)
        Z, rest = Z @ (self.axes * self.scales[:m]), submatrix(X, self.others).source
        if isinstance(rest, np.ndarray):
            rest *= self.scales[m:]
            self.X = Part(np.hstack([Z, rest]) if rest.size else Z, X)
        else:
            rest.data *= self.scales[m:][rest.indices]
            self.X = Part(sparse.hstack([sparse.csr_array(Z), rest], format="csr"), X)
        #: The given columns whose part of the gradient has to be far more exact than the rounds leave it.
        is_outsize = self.factors < OUTSIZE
        self.outsize = np.sort(
            np.append(self.filled[: m * is_outsize[:m].any()], self.others[is_outsize[m:]])
        )

    def inward(self, w: Array) -> Array:
        W = w.reshape(len(self.factors), -1)
        return np.ravel(np.vstack([self.axes.T @ W[self.filled], W[self.others]]) / self.scales[:, None])

    def outward(self, point: Iterate) -> Iterate:
        Z, m = point.w.reshape(len(self.factors), -1) * self.scales[:, None], len(self.filled)
        W = np.empty_like(Z)
        W[self.filled], W[self.others] = self.axes @ Z[:m], Z[m:]
        if point.b is None:
            return Iterate(W.ravel())
        shift = self.centre @ W[self.filled]
        return Iterate(W.ravel(), point.b - (shift if len(shift) > 1 else float(shift[0])))
