"""Risks of the scores Xw whose terms cancel: columns far from the origin, or an optimum that is nearly 0.

Double precision then gives neither the objective nor a plane under it to the digits that `tol` asks for.
The objective is found again from accurate scores, and a solver can ask for coordinates that do not cancel.
"""

import math
from functools import cached_property
from typing import Any, Self

import numpy as np

from solvers.linalg.accurate import AccurateMatrix
from solvers.linalg.data import Array, dense
from solvers.linalg.matrix import Matrix
from solvers.linalg.rounding import error
from solvers.problems.base import Problem

#: The objective is found again where rounding could change it by more than this fraction.
ACCURACY = 1e-9
#: Scores are then shrunk by this fraction. That is more than their errors, unless they are 10⁵ times the
#: margin, so a row whose loss comes out as 0 truly has none. It raises J by less than `ACCURACY`.
SHRINKAGE = 1e-10


class Cancellation(Problem):
    """For a problem that sees its features only through `X.dot` and `X.combine`, and caches what it derives.

    Its w is a table with a row for each feature, and perhaps further rows. This class comes first among
    its bases. It needs `risk_above(w)`, the risk rounded up.
    """

    #: False in a subclass whose scores are not those of X, such as one with a kernel. It is left as it is.
    rotates = True

    def objective(self, w: Array, b: float | None = None) -> float:
        problem: Any = self
        value = float(super().objective(w, b))  # type: ignore[safe-super]
        if b is not None or not self.rotates:
            return value
        noise = error(1 + self.size_of_terms(w))
        if not noise > ACCURACY * abs(value) or not math.isfinite(noise):
            return value
        return float(self.lam * problem.regularizer.value(w) + problem._accurate.risk_above(w))

    def objective_noise(self) -> float:
        return 0.0

    def rotated(self) -> tuple[Self, Array]:
        """The problem with the features X·V, and V, which holds the right singular vectors of X.

        Under the quadratic regularizer its point u has the objective of w = V·u. The product is accurate, so
        that a common offset ends up in one column, and the others keep their digits.
        """
        X, V = self.X.source, np.eye(self.X.d)
        (used,) = np.nonzero(self.X.column_sizes)
        columns = dense(X[:, used])
        V[np.ix_(used, used)] = np.linalg.svd(np.linalg.qr(columns, mode="r"))[2].T
        return self.with_matrix(Matrix(self._accurate.X.dot(V))), V

    def rotate(self, V: Array, w: Array) -> Array:
        """w with its rows for the features multiplied by V."""
        table = w.reshape(-1, 1 if self.task == "binary" else len(self.data.classes))
        return np.concatenate([AccurateMatrix(V).dot(table[: len(V)]), table[len(V) :]]).ravel()

    @cached_property
    def _accurate(self) -> Self:
        return self.with_accurate_scores()
