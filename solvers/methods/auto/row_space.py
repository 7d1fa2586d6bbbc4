"""A ridge problem with few long rows, restated in as many features as it has rows.

The solution lies in the span of the rows, and a ridge does not mind a rotation. So if XXᵀ = LLᵀ, the problem
with the data L has the same optimum and the same dual variables, and its weights z give w = XᵀL⁻ᵀz.
"""

from dataclasses import replace

import numpy as np
from scipy.linalg.lapack import dpotrf, dtrtrs

from solvers.linalg.data import Array
from solvers.linalg.gram import ROWS_PER_PASS, row_products, suits_row_products
from solvers.linalg.matrix import Matrix
from solvers.methods.auto.traits import Linear

SMOOTH_SWEEPS, KINKED_SWEEPS = 16, 40  # What dual ascent typically needs on such data.
SHORTER, PATH_SHORTER = 3, 1.5  # Rows must become this many times shorter.
WARM_SHARE = 0.1  # Each further λ of a path needs this share of the first one's sweeps, or more.
MOST_ROWS = 4000  # XXᵀ cannot be interrupted.


def most_rows(problem: Linear, later: int) -> int:
    """The products of so many rows cost as much as dual ascent, for this λ and so many later ones."""
    sweeps = SMOOTH_SWEEPS if getattr(problem, "smooth", False) else KINKED_SWEEPS
    return min(round(ROWS_PER_PASS * sweeps * (1 + WARM_SHARE * later)), MOST_ROWS)


def repays(problem: Linear, later: int) -> bool:
    """Whether it does for this λ and so many later ones."""
    X = problem.X
    is_wide = (PATH_SHORTER if later else SHORTER) * X.n <= X.d and problem.scaled_regularizer().quadratic
    return is_wide and X.n <= most_rows(problem, later) and suits_row_products(X)


class RowSpace:
    def __init__(self, X: Matrix) -> None:
        self.X, gram = X, row_products(X)
        # Rows may repeat or be 0. The raised diagonal outweighs the rounding errors that this brings out.
        gram.flat[:: X.n + 1] = gram.diagonal() * (1 + 1e-15 * X.n) + 1e-300
        upper, self.failed = dpotrf(gram.T, overwrite_a=True)
        self.L = Matrix(upper.T, X.threads)
        self.L.keep_dense()
        #: The last narrow point, from which a path goes on.
        self.z: Array | None = None

    def restated(self, problem: Linear) -> Linear:
        narrow = problem.with_matrix(self.L)
        narrow.data = replace(problem.data, X=self.L.source)
        return narrow

    def narrowed(self, w: Array) -> Array:
        """The z with the same scores."""
        W = w.reshape(self.X.d, -1)
        scores = self.X.source @ W if w.any() else np.zeros((self.X.n, W.shape[1]))
        return np.asarray(dtrtrs(self.L.source.T, scores, trans=1)[0].ravel())

    def widened(self, z: Array) -> Array:
        self.X.passes += 1
        return np.asarray(self.X.source.T @ dtrtrs(self.L.source.T, z.reshape(self.X.n, -1))[0]).ravel()
