"""Strongly convex regularizers Ω, each with its Fenchel dual Ω* (bmrm-2007, Theorem 2)."""

from typing import Protocol

from solvers.data import Array


class Regularizer(Protocol):
    def value(self, w: Array) -> float:
        """Ω(w)."""

    def conjugate(self, v: Array) -> tuple[float, Array]:
        """Ω*(v) and its gradient, which is the w that maximises ⟨v, w⟩ − Ω(w)."""


class Quadratic:
    """Ω(w) = ½‖w‖², which is its own dual."""

    def value(self, w: Array) -> float:
        return 0.5 * float(w @ w)

    def conjugate(self, v: Array) -> tuple[float, Array]:
        return self.value(v), v
