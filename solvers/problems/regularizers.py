"""Strongly convex regularizers Ω, each with its Fenchel dual Ω* (bmrm-2007, Theorem 2)."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, TypeAlias

import numpy as np

from solvers.data import Array
from solvers.errors import InputError

RegularizerName: TypeAlias = Literal["l2", "p_norm", "entropy", "unnormalized_entropy"]
Product: TypeAlias = Callable[[Array], Array]


class Regularizer(Protocol):
    def value(self, w: Array) -> float:
        """Ω(w), which is infinite outside its domain."""

    def conjugate(self, v: Array) -> tuple[float, Array]:
        """Ω*(v) and its gradient, which is the w that maximises ⟨v, w⟩ − Ω(w)."""

    def conjugate_hessian(self, v: Array) -> Product:
        """The product with ∇²Ω*(v)."""


class Quadratic:
    """Ω(w) = ½‖w‖², which is its own dual."""

    def value(self, w: Array) -> float:
        return 0.5 * float(w @ w)

    def conjugate(self, v: Array) -> tuple[float, Array]:
        return self.value(v), v

    def conjugate_hessian(self, v: Array) -> Product:
        return lambda u: u


@dataclass
class SquaredNorm:
    """Ω(w) = ½‖w‖ₚ² for 1 < p ≤ 2, whose dual is the same with 1/p + 1/q = 1."""

    p: float

    @property
    def q(self) -> float:
        return self.p / (self.p - 1)

    def value(self, w: Array) -> float:
        return 0.5 * _norm(w, self.p) ** 2

    def conjugate(self, v: Array) -> tuple[float, Array]:
        norm = _norm(v, self.q)
        return 0.5 * norm * norm, v * (np.abs(v) / (norm or 1.0)) ** (self.q - 2)

    def conjugate_hessian(self, v: Array) -> Product:
        norm, q = _norm(v, self.q), self.q
        if norm == 0:
            return lambda u: u  # Ω* has no Hessian at 0, and any definite matrix gives a direction of ascent.
        powers = (np.abs(v) / norm) ** (q - 2)
        unit = v / norm * powers
        return lambda u: (q - 1) * powers * u - (q - 2) * (unit @ u) * unit


class Entropy:
    """Ω(w) = Σ wⱼ ln(d·wⱼ) on the simplex: the divergence from uniform weights. Ω*(v) = ln mean exp(v)."""

    def value(self, w: Array) -> float:
        return _sum_w_log_w(w) + math.log(len(w)) if abs(w.sum() - 1) <= 1e-12 else math.inf

    def conjugate(self, v: Array) -> tuple[float, Array]:
        top = float(v.max())
        powers = np.exp(v - top)
        return top + math.log(powers.mean()), powers / powers.sum()

    def conjugate_hessian(self, v: Array) -> Product:
        w = self.conjugate(v)[1]
        return lambda u: w * (u - w @ u)


class UnnormalizedEntropy:
    """Ω(w) = Σ (wⱼ ln wⱼ − wⱼ + 1) for w ≥ 0. Ω*(v) = Σ (exp(vⱼ) − 1): the paper's example, less d."""

    def value(self, w: Array) -> float:
        return _sum_w_log_w(w) + float((1 - w).sum())

    def conjugate(self, v: Array) -> tuple[float, Array]:
        return float(np.expm1(v).sum()), np.exp(v)

    def conjugate_hessian(self, v: Array) -> Product:
        w = np.exp(v)
        return lambda u: w * u


def check_quadratic(problem: Any, _settings: object = None) -> str | None:
    """A `check` for solvers that rely on Ω = ½‖w‖²."""
    return None if isinstance(problem.regularizer, Quadratic) else "it needs the quadratic regularizer"


def named_regularizer(name: RegularizerName, p: float | None) -> Regularizer:
    """The regularizer that a problem's options `regularizer` and `p` ask for."""
    if name == "p_norm":
        p = 1.5 if p is None else p
        if not 1 < p <= 2:
            raise InputError(f"p must be above 1 and at most 2, where ½‖w‖ₚ² is strongly convex, not {p}")
        return SquaredNorm(p)
    others: dict[str, Regularizer] = {
        "l2": Quadratic(),
        "entropy": Entropy(),
        "unnormalized_entropy": UnnormalizedEntropy(),
    }
    if name not in others:
        raise InputError(f"regularizer must be one of {', '.join(others)} or p_norm, not {name!r}")
    if p is not None:
        raise InputError(f"p is an option of regularizer=p_norm, not of regularizer={name}")
    return others[name]


def _norm(v: Array, p: float) -> float:
    """‖v‖ₚ, scaled so that a large p does not overflow."""
    top = float(np.abs(v).max(initial=0.0))
    return top * float(np.linalg.norm(v / top, p)) if top else 0.0


def _sum_w_log_w(w: Array) -> float:
    positive = w[w > 0]
    return math.inf if (w < 0).any() else float(positive @ np.log(positive))
