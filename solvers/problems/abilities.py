"""The abilities that most solvers use. A family keeps those that only it needs in its own package.

The first line of each docstring completes "it needs ..." in the message that refuses a pair.
"""

from typing import Protocol, runtime_checkable

from solvers.data import Array
from solvers.linalg.matrix import Matrix
from solvers.problems.regularizers import Regularizer


@runtime_checkable
class HasRisk(Protocol):
    """The risk's value and a subgradient, beside a strongly convex regularizer."""

    lam: float
    regularizer: Regularizer
    #: A lower bound on R, or -inf if none is known.
    risk_floor: float

    def risk(self, w: Array) -> tuple[float, Array]:
        """R(w), and one subgradient of R in a new array."""


class Position(Protocol):
    """A point with its scores cached, so that what is asked of it costs no further product with w."""

    @property
    def w(self) -> Array: ...

    @property
    def objective(self) -> float: ...

    def risk(self) -> tuple[float, Array]:
        """As `HasRisk.risk`."""

    def subgradient(self) -> Array:
        """Some subgradient of J."""

    def steepest(self, p: Array) -> Array:
        """The subgradient g of J with the largest ⟨g, p⟩."""


class Line(Protocol):
    """J along w + η·p."""

    def minimiser(self) -> float:
        """The best η ≥ 0."""

    def at(self, eta: float) -> Position: ...


@runtime_checkable
class HasOracle(Protocol):
    """A steepest-subgradient oracle."""

    def at(self, w: Array) -> Position: ...


@runtime_checkable
class HasLineSearch(HasOracle, Protocol):
    """An exact line search."""

    def line(self, origin: Position, p: Array) -> Line: ...


@runtime_checkable
class HasBoxDual(Protocol):
    """The L2-regularized binary hinge on a data matrix, whose dual is a quadratic over a box."""

    lam: float
    n: int
    X: Matrix
    y: Array
    #: With an intercept the dual also has the constraint ⟨β, y⟩ = 0.
    intercept: bool

    def dual_value(self, beta: Array) -> float:
        """A lower bound on J*, from any feasible β in [0, 1]ⁿ."""
