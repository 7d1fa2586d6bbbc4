"""A piecewise linear loss as a maximum over a box (agm-2010, Example 1), with Section 5.6's d₂."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from solvers.data import Array
from solvers.linalg.eigen import top_eigenpair
from solvers.linalg.matrix import Matrix
from solvers.losses.piecewise import Hinges
from solvers.problems.smoothing import Saddle
from solvers.regularizers.sets.bounded import BalancedBox, Box

PROX_FUNCTIONS = ("euclidean", "spectral", "row_norm")


@dataclass
class BoxSaddle(Saddle):
    """Each of a row's one or two hinges has an α from 0 to its cap, and ±x as its row of A.

    With an intercept the α of the two signs have the same sum. d₂ = ½Σ weight·α², with one weight a row.
    """

    X: Matrix
    hinges: Hinges
    intercept: bool
    weights: Array

    def __post_init__(self) -> None:
        self.gains, self.copies = self.hinges.offsets, len(self.hinges.signs) // self.X.n

    def scores(self, w: Array) -> Array:
        scores = self.X.dot(w) if self.copies == 1 else np.tile(self.X.dot(w), self.copies)
        scores *= self.hinges.signs
        return scores

    def adjoint(self, alpha: Array) -> Array:
        signed = alpha * self.hinges.signs
        return self.X.combine(signed if self.copies == 1 else signed.reshape(self.copies, -1).sum(axis=0))

    def new_domain(self) -> Box:
        caps, weights = self.hinges.slopes, np.tile(self.weights, self.copies)
        return BalancedBox(caps, weights, -self.hinges.signs) if self.intercept else Box(caps, weights)

    def squared_norm(self) -> float:
        return self.copies * self._top[0]

    def with_prox(self, prox: str) -> "BoxSaddle":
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
        other = replace(self, weights=np.maximum(sizes / sizes.mean(), 1.0 if spectral else 1e-3))
        if spectral and other.squared_norm() * other.spread >= self.squared_norm() * self.spread:
            return self
        return other

    @cached_property
    def _top(self) -> tuple[float, Array]:
        return top_eigenpair(lambda v: self.X.combine(self.X.dot(v) / self.weights), self.X.d)
