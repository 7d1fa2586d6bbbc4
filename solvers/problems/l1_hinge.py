"""The L1-regularized SVM (agm-2010, Example 2)."""

import numpy as np

from solvers.data import Array, Data
from solvers.problems import hinge_form
from solvers.problems.base import Problem
from solvers.problems.hinge import Hinge
from solvers.problems.model import Iterate, Model
from solvers.regularizers.penalty import Penalty


class L1Hinge(Problem):
    """J(w) = λ‖w‖₁ + mean of max(0, 1 − yᵢ(⟨w, xᵢ⟩ + b)), with no b unless asked."""

    proxes: tuple[str, ...] = hinge_form.PROXES

    def __init__(self, data: Data, lam: float, *, intercept: bool = False) -> None:
        super().__init__(data, lam)
        self.intercept = intercept
        self._hinge = Hinge(data, lam, intercept=intercept)

    def objective(self, w: Array, b: float | None = None) -> float:
        scores = self.X.dot(w)
        given = b is not None and self.intercept
        risk = self._hinge.loss(scores + b)[0] if given else self._hinge.fit(scores).value
        return self.penalty().value(w) + risk

    def model(self, w: Array, b: float | None = None) -> Model:
        return super().model(w, self.best_intercept(w) if b is None else b)

    def best_intercept(self, w: Array) -> float:
        return self._hinge.fit(self.X.dot(w)).b if self.intercept else 0.0

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        return super().measure(point, test) | {"nonzeros": float(np.count_nonzero(point.w))}

    def penalty(self) -> Penalty:
        return Penalty(0.0, l1=self.lam)

    def smoothed(self, prox: str) -> hinge_form.HingeSaddle:
        return hinge_form.HingeSaddle(self.X, self.y, self.intercept).with_prox(prox)
