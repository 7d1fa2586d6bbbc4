"""A ridge problem restated so that no direction of the data is outsize, for dual ascent.

A step of ascent is inversely proportional to its row's squared length, so a few raw columns would leave no
step for the others. The filled columns are centred and rotated to their principal axes, which a ridge does
not mind. Then every long axis or column is shortened, and its ridge gets a factor below 1. The optimum and
the dual variables stay the same, and the rounds make up what the ridge has lost with a proximal term.
"""

import math

import numpy as np
from scipy import sparse

from solvers.driver.method import Iterate
from solvers.linalg.cholesky import factorise
from solvers.linalg.columns import Part, column_squares, submatrix
from solvers.linalg.data import Array, Features, dense
from solvers.linalg.rows import DenseRows
from solvers.linalg.storage import row_blocks
from solvers.methods.auto.traits import Linear

#: An axis is shortened to about this share of a row's squared length, but not below this multiple of λn.
#: Beyond either, the proximal term would be stronger than the rounds want it, and they cannot weaken it.
SHARE, FLOOR = 0.03, 0.5
#: The copy repays where it makes a typical feature's steps so many times as long. Beyond so many filled
#: columns, the rotation is dearer and needs ever more gain.
GAIN, FEW_AXES = 9, 64
FILLED = 0.5  # A column is filled if it has entries in this share of the rows.
MOST_AXES = 500  # Finding so many takes a twentieth of a second.
STALE = 30  # Along a path, a copy serves until λ has fallen so many times.
OUTSIZE = 0.01  # Below this factor, an axis costs the bound more than further rounds would soon repair.


def shortening(squares: Array, floor: float) -> Array:
    """Factors that leave none of these much over its `SHARE` of their sum, unless it is under the floor."""
    cap, last = float(squares.sum()) + floor, math.inf
    while cap < 0.9 * last:
        cap, last = max(SHARE * cap * float(np.sum(squares / (cap + squares))), floor), cap
    return np.asarray(cap / (cap + squares))


def _factors(problem: Linear, squares: Array) -> Array:
    return shortening(squares, FLOOR * problem.scaled_regularizer().strength * problem.n)


def repays(problem: Linear) -> bool:
    """The filled columns' mean counts as an axis, and so does whatever the sample of rows has missed."""
    means, squares, densities = problem.X.sampled_columns
    is_filled = densities > FILLED
    common, missed = (means * is_filled) ** 2, problem.X.squared_norms.mean() - squares.sum()
    squares = np.sort(np.append([common.sum(), max(missed, 0.0)], abs(squares - common)[squares > 0]))
    least, typical = GAIN * max(np.count_nonzero(is_filled) / FEW_AXES, 1.0) ** 2, len(squares) // 2
    if not squares[-1] > least * squares[typical]:  # No gain exceeds their ratio.
        return False
    factors = _factors(problem, squares)
    return bool(squares.sum() * factors[typical] > least * (squares @ factors))


def _median_squares(columns: Features) -> Array:
    """Over each column's non-zeros."""
    squares = sparse.csc_array(columns**2)
    squares.eliminate_zeros()
    return np.array([np.median(own) for own in np.split(squares.data, squares.indptr[1:-1])])


class Whitening:
    """`X` has the axes of the `filled` columns, and then the `others`. Their ridges have the `factors`."""

    def __init__(self, problem: Linear) -> None:
        X, n, self.lam = problem.X, problem.n, problem.lam
        squares, is_filled = column_squares(X, shares := np.full(n, 1 / n)), X.sampled_columns[2] > FILLED
        is_filled[np.argsort(-squares * is_filled)[min(MOST_AXES, n) :]] = False
        self.filled, self.others, m = np.flatnonzero(is_filled), np.flatnonzero(~is_filled), is_filled.sum()
        source, X.passes = X.rows.values if isinstance(X.rows, DenseRows) else X.entries, X.passes + 4
        self.centre = X.combine(shares * getattr(problem, "intercept", False))[self.filled]
        gram = sum((Z := self._centred(rows)).T @ Z for rows in row_blocks(source)) / n
        # The factor's singular values keep digits that the Gram matrix's eigenvalues would lose.
        self.axes, lengths, _ = np.linalg.svd(np.tril(factorise(gram, np.full(m, 1e-300))))
        self.factors = _factors(problem, np.append(lengths**2, squares[self.others]))
        is_long = self.factors[m:] < 0.5
        if len(long := self.others[is_long]):
            # A word may fill a few documents and occur once in others. When those few have come to rest, the
            # others would be too weak to draw its weight against a strong proximal term.
            usual_row = squares[self.others[~is_long]].sum()
            squares[long[_median_squares(submatrix(X, long).source) <= usual_row]] = 0.0
            self.factors = _factors(problem, np.append(lengths**2, squares[self.others]))
        self.scales = np.sqrt(self.factors)
        self.X = Part(self._copy(source), X)
        is_outsize = self.factors < OUTSIZE
        outsize = np.sort(np.append(self.filled[: m * is_outsize[:m].any()], self.others[is_outsize[m:]]))
        #: The given columns whose part of the gradient has to be far more exact than the rounds leave it.
        self.outsize = outsize if 2 * len(outsize) < X.d else np.arange(X.d)
        self.outsize_columns = submatrix(X, outsize) if 2 * len(outsize) < X.d else X

    def _centred(self, rows: Features) -> Array:
        return dense(rows[:, self.filled]) - self.centre

    def _copy(self, source: Features) -> Features:
        turn, scales = self.axes * self.scales[: len(self.filled)], self.scales[len(self.filled) :]
        pairs = ((self._centred(rows) @ turn, rows[:, self.others] * scales) for rows in row_blocks(source))
        if not isinstance(source, np.ndarray):
            blocks = [sparse.hstack(list(map(sparse.csr_array, pair)), format="csr") for pair in pairs]
            return sparse.vstack(blocks, format="csr")
        out, top = np.empty(source.shape), 0
        for pair in pairs:
            np.concatenate(pair, axis=1, out=out[top : (top := top + len(pair[0]))])
        return out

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
