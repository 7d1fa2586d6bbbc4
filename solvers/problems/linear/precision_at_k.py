"""A risk that is no sum over examples: Joachims's (2005) loss for precision at k (bmrm-2007, Section 2)."""

import numpy as np

from solvers.linalg.data import Array, Data, Placeholder
from solvers.linalg.offsets import Shifted
from solvers.linalg.rounding import dot_error
from solvers.problems.cancellation import SHRINKAGE
from solvers.problems.linear.kinks import best_mixture
from solvers.problems.linear.threshold import RankingLoss
from solvers.problems.model import Iterate
from solvers.regularizers.choice import RegularizerChoice
from solvers.runtime.errors import InputError


class PrecisionAtK(RankingLoss):
    """R = the maximum of 0 and, over y′ with k positives, of 1 − precision(y′) + mean of fᵢ(y′ᵢ − yᵢ).

    By default k is the number of positive rows. R then bounds 1 − precision from above.
    """

    risk_floor = 0.0

    def __init__(
        self,
        data: Data,
        lam: float,
        *,
        k: int | None = None,
        regularizer: RegularizerChoice = "l2",
        p: float | None = None,
    ) -> None:
        super().__init__(data, lam, regularizer=regularizer, p=p)
        if isinstance(data, Placeholder):
            k = k if k is not None and k < 1 else 1
        elif not (self.y > 0).any():
            raise InputError("precision_at_k needs at least one positive example")
        self.k = int((self.y > 0).sum()) if k is None else k
        if not 1 <= self.k <= max(self.n, 1):
            raise InputError(f"k must be from 1 to the number of rows, not {k}")
        if self.k == (self.y > 0).sum():  # Moving a column then adds a constant to the scores, which cancels.
            self.X = Shifted(self.data.X)

    def loss(self, scores: Array) -> tuple[float, Array]:
        value, slopes = self._worst_labeling(scores)
        return (value, slopes) if value > 0 else (0.0, np.zeros(self.n))

    def risk_above(self, w: Array) -> float:
        """A labeling with no false positive has no margin, so shrinking the scores is not enough."""
        scores = self.scores_at(w) * (1 - SHRINKAGE)
        value, slopes = self._worst_labeling(scores)
        return max(value + dot_error(slopes, scores), 0.0)

    def _worst_labeling(self, scores: Array) -> tuple[float, Array]:
        """The worst labeling marks as positive the k rows that add most to the loss. Selection finds them."""
        negative = self.y < 0
        chosen = _top(scores * (2 / self.n) + negative / self.k, self.k)
        slopes = -2 / self.n * ~negative
        slopes[chosen] += 2 / self.n
        return float(negative[chosen].mean() + slopes @ scores), slopes

    def slopes_at_zero(self) -> Array:
        """At w = 0, any k negatives make a worst labeling. If there are fewer, any positives complete it."""
        negative = self.y < 0
        missing = self.k - int(negative.sum())
        fixed = 2 / self.n * (negative * float(missing > 0) - ~negative)
        tied, count = (
            (np.flatnonzero(~negative), missing) if missing > 0 else (np.flatnonzero(negative), self.k)
        )
        ones = np.ones(len(tied))
        return best_mixture(self, fixed, tied, ones * (2 / self.n), ones[None], ones * (count / len(tied)))

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """Add the column `test_precision`, for a k that is the same fraction of the test rows."""
        columns = super().measure(point, test)
        if test is not None:
            k = max(round(self.k * len(test.y) / self.n), 1)
            columns["test_precision"] = float(
                (test.y[_top(test.X @ self.weights_by_output(point.w), k)] > 0).mean()
            )
        return columns


def _top(values: Array, k: int) -> Array:
    return np.argpartition(-values, k - 1)[:k]
