"""Moving columns that lie far from 0 to the origin, which changes only the intercept of a linear model."""

from functools import cached_property

import numpy as np

from solvers.linalg.data import Array, Features, dense
from solvers.linalg.matrix import Matrix

#: A column is far off if it lies so many times its range from 0, or the second multiple if it is as huge as a
#: timestamp. Subtracting one of its values from the others is then exact (Sterbenz's lemma).
FAR, HUGE_FAR, HUGE = 30.0, 2.0, 1e6
SAMPLE = 16


class Shifted(Matrix):
    """X less `shift` in every row. It shares X's memory if no column is far off."""

    def __init__(self, given: Features, threads: int = 1) -> None:
        self.given = given
        super().__init__(given, threads)
        del self.entries

    @cached_property
    def shift(self) -> Array:
        X, shift = self.given, np.zeros(self.d)
        if self.n and (not self.is_dense or _may_be_far(dense(X[:SAMPLE]))):
            columns = np.flatnonzero(X[0]) if isinstance(X, np.ndarray) else X.indices[: X.indptr[1]]
            columns = columns[offsets(dense(X[:SAMPLE][:, columns])) != 0]
            if len(columns):
                shift[columns] = offsets(dense(X[:, columns]))
        return shift

    @cached_property
    def entries(self) -> Features:  # type: ignore[override]
        if not self.shift.any():
            return self.given
        if isinstance(self.given, np.ndarray):
            return self.given - self.shift
        moved = self.given.copy()
        moved.data -= self.shift[moved.indices]
        return moved


def offsets(columns: Array) -> Array:
    """The middle of each far-off column, and 0 for the others. A small constant does no harm."""
    low, high = columns.min(axis=0), columns.max(axis=0)
    far = _is_far(low, np.where(high > low, high - low, 1.0))
    return np.where(far, low + (high - low) / 2, 0.0)


def _is_far(low: Array, spread: Array) -> Array:
    distance = np.abs(low)
    return np.asarray(distance > np.where(distance > HUGE, HUGE_FAR, FAR) * spread)


def _may_be_far(rows: Array) -> bool:
    """A quick necessary condition, which spares most small dense problems the full test."""
    low = rows.min(axis=0)
    return bool(np.count_nonzero(_is_far(low, rows.max(axis=0) - low)))
