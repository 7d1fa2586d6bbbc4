"""The L1-regularized logistic loss (sublbfgs-2008, Eq. 55), with its oracle and a dual certificate."""

from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np
from scipy.sparse.linalg import LinearOperator, minres

from solvers.data import Array, Data
from solvers.problems.abilities import Position
from solvers.problems.base import Problem
from solvers.problems.model import Iterate


class L1Logistic(Problem):
    """J(w) = λ‖w‖₁ + mean of ln(1 + exp(−yᵢ⟨w, xᵢ⟩))."""

    def objective(self, w: Array, b: float | None = None) -> float:
        return self.at(w).objective

    def at(self, w: Array) -> "L1Position":
        return L1Position(self, w, self.X.dot(w) * self.y)

    def dual_bound(self, position: Position, effort: float = 0.0) -> float:
        """A lower bound on J*, which meets it as the position nears the optimum.

        The dual maximises the mean binary entropy of β in [0, 1]ⁿ subject to ‖Σβᵢyᵢxᵢ‖∞ ≤ λn. The position's
        probabilities of error are such a β once scaled down, but lose the square root of J − J* by that. So
        up to `effort` gradients' worth of work goes into first moving them as a Newton step would.
        """
        here = cast(L1Position, position)
        bound = self._dual_value(here.errors, here.loss_gradient)
        if effort < 1:
            return bound
        beta = self._after_newton_step(here, int(effort))
        return max(bound, self._dual_value(beta, self.X.combine(beta * self.y) / self.n))

    def _dual_value(self, beta: Array, pull: Array) -> float:
        beta = beta * (self.lam / max(self.lam, float(np.abs(pull).max(initial=0.0))))
        tiny = np.finfo(np.float64).tiny
        return -float(beta @ np.log(beta + tiny) + (1.0 - beta) @ np.log(1.0 - beta + tiny)) / self.n

    def _after_newton_step(self, here: "L1Position", iterations: int) -> Array:
        """The probabilities of error to first order, with the step found by MINRES."""
        g, variances = here.subgradient(), here.errors * (1.0 - here.errors)
        free = (here.w != 0.0) | (g != 0.0)

        def hessian_times(v: Array) -> Array:
            return self.X.combine(variances * self.X.dot(v)) * free / self.n

        hessian = LinearOperator((len(g), len(g)), hessian_times, dtype=np.float64)
        with np.errstate(all="ignore"):  # Where the loss has no curvature left, there is no step.
            step = minres(hessian, -g, rtol=1e-12, maxiter=iterations)[0]
            return np.nan_to_num(np.clip(here.errors - variances * self.y * self.X.dot(step), 0.0, 1.0))

    def measure(self, point: Iterate, test: Data | None) -> dict[str, float]:
        return super().measure(point, test) | {"nonzeros": float(np.count_nonzero(point.w))}


@dataclass
class L1Position:
    problem: L1Logistic
    w: Array
    margins: Array

    @cached_property
    def loss(self) -> float:
        return float(np.log1p(self._odds).sum() - np.minimum(self.margins, 0.0).sum()) / self.problem.n

    @cached_property
    def objective(self) -> float:
        return self.problem.lam * float(np.abs(self.w).sum()) + self.loss

    @cached_property
    def errors(self) -> Array:
        """The model's probability of the wrong label, for each row."""
        return np.maximum(self._odds, self.margins <= 0.0) / (1.0 + self._odds)

    @cached_property
    def loss_gradient(self) -> Array:
        return self.problem.X.combine(self.errors * self.problem.y) / -self.problem.n

    def risk(self) -> tuple[float, Array]:
        return self.loss, self.loss_gradient.copy()

    def subgradient(self) -> Array:
        """The subgradient of least norm, which Andrew and Gao (2007, Eq. 4) call the pseudo-gradient."""
        lam = self.problem.lam
        return self.with_free_part(np.clip(-self.loss_gradient, -lam, lam))

    def steepest(self, p: Array) -> Array:
        """Section 7.3: where wᵢ = 0, the regularizer contributes λ·sign(pᵢ)."""
        return self.with_free_part(self.problem.lam * np.sign(p))

    def with_free_part(self, free: Array) -> Array:
        """The subgradient to which the regularizer contributes freeᵢ, from [−λ, λ], wherever wᵢ = 0."""
        return self._fixed_part + free * self._at_zero

    @cached_property
    def _at_zero(self) -> Array:
        return self.w == 0.0

    @cached_property
    def _fixed_part(self) -> Array:
        return self.loss_gradient + self.problem.lam * np.sign(self.w)

    @cached_property
    def _odds(self) -> Array:
        """The odds of the less likely label, which cannot overflow."""
        return np.exp(-np.abs(self.margins))
