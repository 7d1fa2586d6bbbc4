"""A differentiable loss as the accelerated methods take it."""

from typing import Any

import numpy as np

from solvers.linalg.data import Array
from solvers.problems.smoothing import SmoothedRisk, Tangent


class SmoothRisk(SmoothedRisk):
    """The risk of a `Loss`, with the intercept minimised out."""

    def __init__(self, problem: Any, floor: float, convexity: float = 0.0) -> None:
        self.problem, self.floor, self.convexity = problem, floor, convexity
        self._b = 0.0
        self._shape = (problem.n, -1) if problem.task == "multiclass" else (problem.n,)

    def scores(self, w: Array) -> Array:
        scores = self.problem.scores_at(w)
        return scores.ravel() if isinstance(scores, np.ndarray) else scores

    def value(self, scores: Array, mu: float) -> float:
        return self.problem.fit(self._by_row(scores), self._b).value

    def tangent(self, scores: Array, mu: float) -> Tangent:
        value, slopes, self._b, slack = self.problem.fit(self._by_row(scores), self._b)
        return Tangent(value, self.problem.gradient_from(slopes), -slack)

    def curvature(self, mu: float) -> float:
        return self.problem.risk_lipschitz()

    def _by_row(self, scores: Array) -> Array:
        """Scores in shards were not flattened."""
        return scores.reshape(self._shape) if isinstance(scores, np.ndarray) else scores
