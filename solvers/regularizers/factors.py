"""A factor for each feature's part of a regularizer, as glmnet has. A factor of 0 leaves it unpenalised."""

import numpy as np

from solvers.linalg.data import Array
from solvers.regularizers.base import Regularizer
from solvers.regularizers.norms import BlockNorm, Jacobian
from solvers.regularizers.penalty import Penalty


class WeightedNorm(BlockNorm):
    """Σ factor·length over a norm's blocks. The features of a block share one factor."""

    factors: Array

    def __init__(self, norm: BlockNorm, factors: Array, outputs: int) -> None:
        self.norm, self.labels, self.factors, self.outputs = norm, norm.labels, factors, outputs
        #: The factor of each flat weight, and its reciprocal, or 0 where it has none.
        self.each = np.repeat(factors, outputs)
        self.reciprocals = np.divide(1.0, self.each, out=np.zeros(len(self.each)), where=self.each > 0)

    def restricted(self, features: Array) -> "WeightedNorm":
        return WeightedNorm(self.norm.restricted(features), self.factors[features], self.outputs)

    def sizes(self, v: Array) -> Array:
        return self.norm.sizes(v)

    def spread(self, numbers: Array) -> Array:
        return self.norm.spread(numbers)

    def value(self, w: Array) -> float:
        return self.norm.value(self.each * w)

    def dual_norm(self, v: Array) -> float:
        """Over the penalised weights alone."""
        return self.norm.dual_norm(v * self.reciprocals)

    def project(self, v: Array, radius: float) -> Array:
        """Inside the ball it returns v itself, so that the prox step has exact zeros."""
        relative = v * self.reciprocals
        nearest = self.norm.project(relative, radius)
        return np.where((nearest == relative) & (self.each > 0), v, self.each * nearest)

    def jacobian(self, v: Array, radius: float) -> Jacobian:
        diagonal, outer = self.norm.jacobian(v * self.reciprocals, radius)
        return Jacobian(diagonal * (self.each > 0), outer)


class Factored(Regularizer):
    """Σⱼ factorsⱼ·Ωⱼ(w), where Ωⱼ is feature j's part of `plain`, which is a ridge plus a block norm.

    It is no `Penalty`, so a solver that knows nothing of the factors sees only a value and a prox step.
    """

    factors: Array

    def __init__(self, plain: Penalty, factors: Array, outputs: int) -> None:
        assert plain.norm is not None
        self.plain, self.factors, self.sparse = plain, factors, plain.sparse
        self.norm = WeightedNorm(plain.norm, factors, outputs)

    def value(self, w: Array) -> float:
        ridge = self.plain.strength * float((self.norm.each * w) @ w) / 2
        return ridge + self.plain.weight * self.norm.value(w)

    def prox(self, v: Array, step: float) -> Array:
        return self.norm.prox(v, step * self.plain.weight) / (1 + step * self.plain.strength * self.norm.each)

    def times(self, lam: float) -> Penalty:
        """λΩ, but for the ridge's factors. Its norm has its own."""
        return Penalty(lam * self.plain.strength, weight=lam * self.plain.weight, term=self.norm)
