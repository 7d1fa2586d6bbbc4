"""Poisson regression, which takes only some targets and whose objective has a constant."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from solvers.linalg.data import Data, Placeholder
from solvers.linalg.rounding import error
from solvers.losses import poisson
from solvers.problems.linear.composite import Composite
from solvers.runtime.errors import InputError


class Poisson(Composite):
    """J(w) = λΩ(w) + mean of exp(fᵢ) − yᵢfᵢ. Solvers see it less the risk of a perfect fit."""

    task = "regression"
    loss_type = poisson.Poisson

    def __init__(self, data: Data, lam: float, **options: Any) -> None:
        super().__init__(data, lam, **options)
        if isinstance(data, Placeholder):
            return
        if (least := self.y.min()) < 0:
            raise InputError(
                f"poisson needs counts or rates, which are not negative, and a target is {least:g}"
            )
        if self.intercept and not self.mean(self.y):
            raise InputError("every target is 0, so poisson has no best intercept")

    @cached_property
    def objective_offset(self) -> tuple[float, float]:  # type: ignore[override]
        terms = special.xlogy(self.y, self.y)
        return self.mean(self.y - terms), error(self.mean(self.y + np.abs(terms)), math.log2(self.n) + 16)

    def approximation_error(self, value: float) -> float:
        """So high a value may come from the loss's tangent, far below the true J, and is never certified."""
        return math.inf if value > self._tangent_value else 0.0

    @cached_property
    def _tangent_value(self) -> float:
        return math.exp(poisson.LARGEST_POWER / 2) * (1 + self.mean(self.y))

    def negligible_optimum(self) -> float:
        """Equal counts are fitted perfectly, but for what the intercept's last digit leaves."""
        return error(self.objective_offset[1])

    def steepness(self, risk: float) -> float:
        """A row's slope is at most l + √(2yl), where l is its loss."""
        return risk + math.sqrt(2 * self.mean(self.y) * max(risk, 0.0))
