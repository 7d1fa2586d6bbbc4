"""`cd` for least squares. The residuals move linearly, and the intercept follows each step at no cost.

Where features are few it sweeps over a Gram matrix: the covariance updates of Friedman, Hastie and
Tibshirani (2010). Each working set starts from the true gradient, so single precision is enough for that.
"""

import numpy as np

from solvers.linalg.column_cache import ColumnCache
from solvers.linalg.columns import Part
from solvers.linalg.data import Array
from solvers.linalg.gram import rough_gram, row_cost
from solvers.linalg.rows import SparseRows
from solvers.methods.coordinate import lasso
from solvers.problems.linear.composite import Composite
from solvers.problems.linear.positions import ScorePosition
from solvers.runtime.compiled import vector_kernel

# A Gram matrix is used only if it costs at most this many passes over the data.
GRAM_PASSES = 50
# Sweeps over a Gram matrix are cheap beside a gradient, so they reduce the violation to this fraction.
GRAM_ACCURACY = 1e-4


class Quadratic:
    def __init__(self, problem: Composite) -> None:
        X, self.gram = problem.X, None
        X.keep_dense()
        self.means = X.combine(problem.row_weights) if problem.intercept else np.zeros(X.d)
        if X.d <= X.n and X.d**2 <= X.nnz and row_cost(X) <= GRAM_PASSES * X.nnz / X.n:
            self.gram = rough_gram(X, problem.row_weights) - np.outer(self.means, self.means)
        elif problem.data.weights is None:
            self.columns, self.unit = ColumnCache(X), problem.n
        else:
            roots, source = np.sqrt(problem.row_weights)[:, None], X.source
            scaled = source * roots if isinstance(source, np.ndarray) else (source * roots).tocsr()
            self.columns, self.unit = ColumnCache(Part(scaled, X)), 1

    def entries(self, chosen: Array) -> float:
        """What a sweep over these features reads."""
        if self.gram is not None:
            return len(chosen) ** 2 / 4
        return float(self.columns.entries(self.columns.slots(chosen)).sum())

    def improve(
        self, problem: Composite, here: ScorePosition, chosen: Array, accuracy: float, limit: int
    ) -> tuple[Array, int]:
        penalty, scale = problem.scaled_regularizer(), problem.curvature
        if self.gram is not None:
            H, accuracy = lasso.from_gram(self.gram[np.ix_(chosen, chosen)]), GRAM_ACCURACY
        else:
            rows, slots = self.columns.stored, self.columns.slots(chosen)
            means, scale = self.means[chosen] * self.unit**0.5, scale / self.unit
            diagonal = lasso.centred(_squares(rows, slots), means)
            H = lasso.Hessian(rows, slots, diagonal, means, True, problem.n + 1)
        ridges, weights = (np.full(len(chosen), term / scale) for term in (penalty.strength, penalty.weight))
        model = lasso.Lasso(here.smooth_gradient[chosen] / scale, here.w[chosen], ridges, weights)
        goal = accuracy * float(np.abs(here.subgradient()[chosen]).sum()) / scale
        w = here.w.copy()
        w[chosen], sweeps = lasso.minimise(H, model, goal, 0.0, limit, np.arange(len(chosen)))
        return w, sweeps


@vector_kernel
def _squares(columns: SparseRows, slots: Array) -> Array:
    squares = np.zeros(len(slots))
    for place, j in enumerate(slots):
        for value in columns.values[columns.indptr[j] : columns.indptr[j + 1]]:
            squares[place] += value * value
    return squares
