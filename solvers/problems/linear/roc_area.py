"""A risk that is no sum over examples: the hinge bound on 1 − ROC area (bmrm-2007, Section 2)."""

from functools import cached_property
from typing import Any

import numpy as np

from solvers.linalg.data import Array, Data
from solvers.linalg.offsets import Shifted
from solvers.problems.cancellation import SHRINKAGE
from solvers.problems.linear.threshold import RankingLoss
from solvers.problems.model import Iterate
from solvers.runtime.errors import InputError


class RocArea(RankingLoss):
    """R = mean over all pairs of a positive i and a negative j of max(0, 1 − fᵢ + fⱼ), in O(n log n)."""

    risk_floor = 0.0

    def __init__(self, data: Data, lam: float, *, intercept: bool = False, **options: Any) -> None:
        if intercept:
            raise InputError("roc_area has no intercept: adding a constant to the scores changes no ranking")
        super().__init__(data, lam, **options)
        self.X = Shifted(self.data.X)  # Moving a column adds a constant to the scores.

    def loss(self, scores: Array) -> tuple[float, Array]:
        """With the positives lowered by 1, a pair counts if its negative comes later in the sorted order.

        A tied pair has loss 0 and sits on its kink, so either order gives a subgradient.
        """
        positive, positives, negatives = self._classes
        lowered = scores - positive
        order = np.argsort(lowered)
        is_positive = positive[order]
        positives_before, negatives_before = np.cumsum(is_positive), np.cumsum(~is_positive)
        slopes = np.empty(self.n)
        slopes[order] = np.where(is_positive, negatives_before - negatives, positives_before)
        # Each gap between neighbours counts once for every pair that spans it, so nothing cancels.
        value = np.diff(lowered[order]) @ (positives_before * (negatives - negatives_before))[:-1]
        return value / (positives * negatives), slopes / (positives * negatives)

    def risk_above(self, w: Array) -> float:
        return self.loss(self.scores_at(w) * (1 - SHRINKAGE))[0]

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """Add the column `test_auc`."""
        columns = super().measure(point, test)
        if test is not None and (test.y > 0).any() and (test.y < 0).any():
            from sklearn.metrics import roc_auc_score

            known = test.y != 0
            columns["test_auc"] = float(
                roc_auc_score(test.y[known], (test.X @ self.weights_by_output(point.w))[known])
            )
        return columns

    @cached_property
    def _classes(self) -> tuple[Array, int, int]:
        positive = self.y > 0
        if positive.all() or not positive.any():
            raise InputError("roc_area needs examples of both classes")
        return positive, int(positive.sum()), int((~positive).sum())
