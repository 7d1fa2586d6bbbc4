"""A problem of your own, from its objective and the members of `HasRisk`."""

import numpy as np

from riskbench import Problem, Regularizer


class Ridge(Regularizer):
    def value(self, w: np.ndarray) -> float:
        return float(w @ w) / 2

    def conjugate(self, v: np.ndarray) -> tuple[float, np.ndarray]:
        return float(v @ v) / 2, v


class WorstClass(Problem):
    """λ/2·‖w‖² plus the mean hinge loss of the class that fares worse."""

    regularizer = Ridge()
    risk_floor = 0.0

    def risk(self, w: np.ndarray) -> tuple[float, np.ndarray]:
        slack = np.maximum(1 - self.y * self.X.dot(w), 0)
        rows = max(self.y > 0, self.y < 0, key=lambda rows: slack[rows].mean())
        return float(slack[rows].mean()), self.X.combine(-self.y * (rows & (slack > 0)) / rows.sum())

    def objective(self, w: np.ndarray) -> float:
        return self.lam * self.regularizer.value(w) + self.risk(w)[0]
