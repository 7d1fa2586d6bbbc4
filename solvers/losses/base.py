"""What a loss of one row offers. A subclass is a dataclass, whose fields are its options."""

import math
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

import numpy as np

from solvers.linalg.data import Array, Task
from solvers.losses.row_function import RowFunction


class Derivatives(NamedTuple):
    """For each row the gradient in its scores, and the Hessian, which is diag(second) − outer·outerᵀ."""

    first: Array
    second: Array
    outer: Array | None = None

    def times(self, rates: Array) -> Array:
        """Each row's Hessian times its rates."""
        product = self.second * rates
        if self.outer is not None:
            product -= self.outer * np.einsum("ik,ik->i", self.outer, rates)[:, None]
        return product

    def along(self, rates: Array) -> Array:
        """Each row's second derivative along its rates."""
        if self.outer is None:
            return self.second * rates * rates
        spread = np.einsum("ik,ik,ik->i", self.second, rates, rates)
        return spread - np.einsum("ik,ik->i", self.outer, rates) ** 2


class RowLoss(ABC):
    """The loss of one row, l(f, y) ≥ 0, which is convex in the score f.

    A subclass is a dataclass whose fields are its options. It can be passed to `solve` as `problem`, and then
    runs with every regularizer. For a loss made of lines and parabolas, `PiecewiseLoss` is less work.

    Each method takes all rows at once: a score for each row, or rows × classes for a multiclass loss. A dual
    variable `a` has the shape of the scores, and lies in the domain of the conjugate l*, as derivatives do.
    `weights` are the weights of the rows in the risk, and sum to 1.

    Attributes
    ----------
    task : {"binary", "multiclass", "regression"}
        What the labels are. Those of a binary loss are −1 and +1.
    quadratic : bool
        Whether l is a parabola, so that its second derivative is `curvature` everywhere.
    link : {None, "logit", "log"}
        With "logit" the scores are log-odds, so the model has probabilities. With "log" it predicts exp(f).
    """

    task: ClassVar[Task] = "binary"
    quadratic: ClassVar[bool] = False
    link: ClassVar[str | None] = None

    @property
    @abstractmethod
    def curvature(self) -> float:
        """The Lipschitz constant of l′, which is infinite if l has a kink."""

    @property
    def smooth(self) -> bool:
        """Whether l is differentiable. A loss whose curvature has no bound says so itself."""
        return self.curvature < math.inf

    @abstractmethod
    def evaluate(self, scores: Array, y: Array) -> tuple[Array, Array]:
        """Each row's loss, and a derivative of it, in new arrays."""

    @abstractmethod
    def conjugate(self, a: Array, y: Array) -> Array:
        """l*(a) = max over f of a·f − l(f), for each row."""

    @abstractmethod
    def clipped(self, a: Array, y: Array) -> Array:
        """A point of the conjugate's domain that is near `a`."""

    @abstractmethod
    def smoothed(self, scores: Array, y: Array, shift: Array | float = 0.0, mu: float = 0.0) -> Derivatives:
        """The derivatives at scores + shift of l's Moreau envelope, which is l itself at μ = 0.

        The shift is passed separately so that a small one keeps its digits. If `scales` returns a μ of 0,
        this method is only ever called with μ = 0.
        """

    @abstractmethod
    def row_function(self) -> RowFunction:
        """The loss as compiled loops take it."""

    def block_function(self) -> RowFunction | None:
        """A smooth loss with two derivatives on a block of rows, which admits the fastest Newton method."""
        return None

    def first_intercept(self, y: Array, weights: Array) -> Array:
        """Intercepts that suit w = 0, one for each output. They need not be the best."""
        return np.atleast_1d(weights @ y)

    def scales(self, scores: Array, y: Array) -> tuple[float, float]:
        """How far these scores may have to move, and a μ whose envelope is smooth over that distance."""
        return 1.0, 0.0

    def best_intercept(self, scores: Array, y: Array, weights: Array) -> float | None:
        """The b that minimises the risk of scores + b, where it has a closed form."""
        return None

    def balanced(self, a: Array, y: Array, weights: Array) -> Array:
        """Dual variables near `a` whose weighted sum is 0, as an intercept demands.

        The domain of l* holds 0, so those of the heavier sign can be scaled down.
        """
        positive = a > 0
        up, down = float(weights @ np.maximum(a, 0.0)), -float(weights @ np.minimum(a, 0.0))
        if up == down or not math.isfinite(up + down):
            return a
        return a * np.where(positive == (up > down), min(up, down) / max(up, down), 1.0)
