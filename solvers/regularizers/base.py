"""What a regularizer Ω offers. It needs only a value; each further method admits more solvers."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol, TypeAlias, runtime_checkable

from solvers.linalg.data import Array

Product: TypeAlias = Callable[[Array], Array]


class Regularizer(ABC):
    """Ω(w) ≥ 0, a convex function of the flat weights. Several outputs are laid out as features × outputs.

    A subclass takes its options as annotated keyword arguments with defaults. It writes `value`, and then
    `prox` for the proximal methods. A certificate needs `dual_norm` if Ω is a norm, or `conjugate` if it is
    strongly convex.

    Attributes
    ----------
    sparse : bool
        Whether the minimiser has exact zeros, which traces then count.

    Examples
    --------
    >>> from riskbench import Regularizer, solve
    >>> class SquaredNorm(Regularizer):
    ...     def value(self, w):
    ...         return float(w @ w)
    ...
    ...     def conjugate(self, v):
    ...         return float(v @ v) / 4, v / 2
    >>> solve([[1.0]], [3.0], problem="least_squares", lam=1, regularizer=SquaredNorm).w.round(2).tolist()
    [1.0]
    """

    sparse: bool = False
    #: Those of `penalty_factor`, one for each feature, where they are not a mere rescaling of the columns.
    factors: Array | None = None

    @abstractmethod
    def value(self, w: Array) -> float:
        """Ω(w), which is infinite outside its domain."""

    def shaped(self, features: int, outputs: int) -> "Regularizer":
        """Ω for weights of this shape. It raises `InputError` if its options do not fit them."""
        return self


@runtime_checkable
class HasProxStep(Protocol):
    """A regularizer with a prox step."""

    def prox(self, v: Array, step: float) -> Array:
        """The w that minimises step·Ω(w) + ½‖w − v‖²."""


@runtime_checkable
class HasDualNorm(Protocol):
    """A regularizer that is a norm."""

    def dual_norm(self, v: Array) -> float:
        """The largest ⟨v, w⟩ with Ω(w) ≤ 1. Ω*(v) is 0 where this is at most 1, and infinite elsewhere."""


@runtime_checkable
class HasConjugate(Protocol):
    """A strongly convex regularizer."""

    def conjugate(self, v: Array) -> tuple[float, Array]:
        """Ω*(v) and its gradient, which is the w that maximises ⟨v, w⟩ − Ω(w) (bmrm-2007, Theorem 2)."""


@runtime_checkable
class HasConjugateHessian(HasConjugate, Protocol):
    """A strongly convex regularizer with the Hessian of its conjugate."""

    def conjugate_hessian(self, v: Array) -> Product:
        """The product with ∇²Ω*(v)."""
