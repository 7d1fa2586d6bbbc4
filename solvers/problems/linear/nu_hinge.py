"""The hinge with an adaptive margin: the ν-trick of Schölkopf and others (2000; bmrm-2007, Section 2)."""

import math
from typing import Any

import numpy as np

from solvers.linalg.data import Array, Data, Placeholder
from solvers.linalg.rounding import error
from solvers.problems.cancellation import Cancellation
from solvers.problems.linear.loss import Loss
from solvers.problems.model import Iterate
from solvers.runtime.errors import InputError


class NuHinge(Cancellation, Loss):
    """R = the minimum over ρ ≥ 0 of mean of max(0, ρ − yᵢfᵢ), less νρ.

    At most a fraction ν of the rows lie inside the best margin ρ. R has no floor, and J* ≤ 0.
    """

    homogeneous = True

    def __init__(self, data: Data, lam: float, *, nu: float = 0.5, **options: Any) -> None:
        super().__init__(data, lam, **options)
        self.nu = nu
        if not 0 < nu < 1:
            raise InputError(f"nu must be between 0 and 1, not {nu}")
        if not self.scaled_regularizer().strongly_convex:
            raise InputError("nu_hinge needs a strongly convex regularizer: beside a norm it has no minimum")
        is_limited = self.intercept and not isinstance(data, Placeholder)
        if is_limited and nu >= (most := 1 - abs(float(self.y.mean()))):
            raise InputError(
                f"with an intercept, nu must be below twice the smaller class's share, {most:.4g}"
            )

    def loss(self, scores: Array) -> tuple[float, Array]:
        """R is the largest −⟨α, margins⟩ over α in [0, 1/n]ⁿ with a sum of at least ν."""
        margins, count = self.y * scores, self.nu * self.n
        order = np.argpartition(margins, whole := math.floor(count))
        alpha = (margins < 0).astype(np.float64)
        alpha[order[:whole]] = 1.0
        alpha[order[whole]] = max(alpha[order[whole]], count - whole)
        return -float(alpha @ margins) / self.n, alpha * self.y / -self.n

    def negligible_optimum(self) -> float:
        """J* scales as a feature's squared size over λ. This is 12 digits below that for the smallest."""
        sizes = self.X.column_sizes / self.n
        return 1e-12 * float(sizes.min(initial=math.inf, where=sizes > 0)) ** 2 / self.lam

    def risk_above(self, w: Array) -> float:
        scores = self.scores_at(w)
        shifted = scores + self.fit(scores).b
        return self.loss(shifted)[0] + error(float(np.abs(scores).max()), self.n)

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        """Add the column `margin`, which is the best ρ."""
        scores = self.scores_at(point.w)
        margins, whole = self.y * (scores + self.fit(scores).b), math.floor(self.nu * self.n)
        return super().measure(point, test) | {"margin": max(float(np.partition(margins, whole)[whole]), 0.0)}
