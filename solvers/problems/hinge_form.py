"""The binary hinge as a maximum over a box (agm-2010, Example 1), with the prox-functions of Section 5.6."""

from functools import cached_property

import numpy as np

from solvers.data import Array
from solvers.linalg.matrix import Matrix
from solvers.problems.smoothing import Saddle, top_eigenpair
from solvers.regularizers.sets.bounded import BalancedBox, Box

PROXES = ("euclidean", "spectral", "row_norm")


class HingeSaddle(Saddle):
    """A = −YX, with α in [0, 1/n]ⁿ, and ⟨α, y⟩ = 0 if there is an intercept. d₂ = ½Σ weightᵢ·αᵢ²."""

    gains = 1.0

    def __init__(self, X: Matrix, y: Array, intercept: bool, weights: Array | None = None) -> None:
        self.X, self.y, self.intercept = X, y, intercept
        self.weights = np.ones(X.n) if weights is None else weights
        self._signs = -y

    def scores(self, w: Array) -> Array:
        scores = self.X.dot(w)
        scores *= self._signs
        return scores

    def pull(self, alpha: Array) -> Array:
        return self.X.combine(alpha * self._signs)

    def new_domain(self) -> Box:
        cap = 1.0 / self.X.n
        return BalancedBox(cap, self.weights, self.y) if self.intercept else Box(cap, self.weights)

    def squared_norm(self) -> float:
        return self._top[0]

    def with_prox(self, prox: str) -> "HingeSaddle":
        """The same risk with other weights bᵢ².

        The printed bᵢ² = |⟨aᵢ, v⟩| can be 0, and Eq. 71 does not show that it helps. So it is floored at its
        mean, and used only if it lowers L·D. "row_norm" is bᵢ² = ‖aᵢ‖₂, which needs no eigenvector.
        """
        if prox == "euclidean":
            return self
        spectral = prox == "spectral"
        sizes = np.abs(self.X.dot(self._top[1])) if spectral else np.sqrt(self.X.squared_norms)
        if not sizes.any():
            return self
        weights = np.maximum(sizes / sizes.mean(), 1.0 if spectral else 1e-3)
        other = HingeSaddle(self.X, self.y, self.intercept, weights)
        if spectral and other.squared_norm() * other.spread >= self.squared_norm() * self.spread:
            return self
        return other

    @cached_property
    def _top(self) -> tuple[float, Array]:
        return top_eigenpair(lambda v: self.X.combine(self.X.dot(v) / self.weights), self.X.d)
